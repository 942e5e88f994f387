from tests.web.site import serve  # noqa: F401
