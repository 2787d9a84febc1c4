# To run before each commit: .venv/bin/pre-commit install
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, the layer rules and mypy
        entry: scripts/lint
        language: system
        files: \.py$|^pyproject\.toml$
        pass_filenames: false
