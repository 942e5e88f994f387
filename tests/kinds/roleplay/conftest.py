from tests.browser import browser  # noqa: F401
from tests.web.site import serve  # noqa: F401
from tests.web.visiting import visit  # noqa: F401
