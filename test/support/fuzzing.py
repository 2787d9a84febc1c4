"""Property tests of the form "this input works, or is refused with a message"."""

from contextlib import suppress
from functools import wraps

from industrynav_ros.core.errors import InputError


def may_refuse(test, error=InputError):
    """Put above `@given` and `@settings`: an example may raise `error`, but the test fails if all of them do.

    Without that check, code that refuses everything would pass.
    """
    check_example, accepted = test.hypothesis.inner_test, []

    @wraps(check_example)
    def try_example(*arguments, **options):
        with suppress(error):
            check_example(*arguments, **options)
            accepted.append(True)

    @wraps(test)
    def try_all(*arguments, **options):
        accepted.clear()
        test(*arguments, **options)
        assert accepted, "Every example was refused, so nothing was checked."

    test.hypothesis.inner_test = try_example
    return try_all
