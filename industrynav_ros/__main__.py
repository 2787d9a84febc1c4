"""`python -m industrynav_ros` is the `industrynav` command."""

from industrynav_ros.cli.main import main

if __name__ == "__main__":
    main()
