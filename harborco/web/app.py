"""The server's routes. A token in the path is the only credential, and a GET never changes anything."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException as AnyHTTPException

from harborco.errors import HarborcoError, InputError
from harborco.store.layout import digest
from harborco.web import overview
from harborco.web.host import Host
from harborco.web.links import Links
from harborco.web.pages import Form, Page, message
from harborco.web.rooms import Place

POLL_SECONDS = 25
"""How long a request waits for news. Proxies give up after 30 or 60 seconds."""
MAX_FORM_BYTES = 1_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_COOKIE, _COOKIE_SECONDS = "seat", 24 * 3600
_UNKNOWN = "To take part, you need a link from the researcher. If you have one, check that you copied all of it."
_FULL = message("No place is free", "This study is full or paused. Nothing about you has been stored.")
_DECLINED = message("You are not taking part", "Nothing about you has been stored. You can close this page.")


def build_app(host: Host, links: Links) -> FastAPI:
    app, site = FastAPI(openapi_url=None, redirect_slashes=False), _Site(host, links)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(AnyHTTPException, _error_page)
    app.get("/seat/{token}")(site.show_seat)
    app.post("/seat/{token}")(site.answer)
    app.get("/seat/{token}/reading")(site.show_reading)
    app.get("/join/{token}")(site.show_terms)
    app.post("/join/{token}")(site.enrol)
    app.get("/researcher/{token}")(site.show_overview)
    app.post("/researcher/{token}")(site.intervene)
    app.get("/researcher/{token}/links.csv")(site.download_links)
    return app


class _Site:
    def __init__(self, host: Host, links: Links) -> None:
        self.host, self.links = host, links
        self.places = {self._token(place): place for room in host.rooms.values() for place in room.places}
        self._visits: dict[str, str] = {}
        """The token of the seat that each consent form has led to, so that sending a form twice takes one place."""

    async def show_seat(self, token: str, after: str = "", wait: bool = False) -> Response:
        place = self._place(token)
        return await self._news(lambda: _seat_page(place), lambda: self._version(place), after, wait)

    async def answer(self, token: str, request: Request) -> Response:
        place, form = self._place(token), await _form(request)
        attempt = self._answer(place, form)
        return await _outcome(attempt, token, form, lambda: _seat_page(place), lambda: self._version(place))

    async def show_reading(self, token: str, request: Request) -> Response:
        place = self._place(token)
        return JSONResponse(place.room.pages.reading(place, request.query_params), headers=HEADERS)

    async def show_terms(self, token: str, request: Request) -> Response:
        self._check("join", token)
        return _html(self._terms_page(request.cookies.get(_COOKIE, "")).html())

    async def enrol(self, token: str, request: Request) -> Response:
        self._check("join", token)
        form = await _form(request)
        if form.get("decline"):
            return _html(_DECLINED.html())
        visit = form.get("visit") or secrets.token_hex()
        if visit not in self._visits:
            if not (free := overview.vacancies(self.host)):
                return _html(_FULL.html(), 409)
            same_terms = (place for place, page in free.items() if page.variables["seal"] == form.get("seal"))
            place = next(same_terms, next(iter(free)))
            self._visits[visit] = self._token(place)
            try:
                await self._answer(place, form)
            except HarborcoError as refusal:
                del self._visits[visit]
                return _html(self._terms_page("").html(refusal=str(refusal)), 422)
        response = RedirectResponse(f"../seat/{self._visits[visit]}", 303, HEADERS)
        # Without a path, the cookie goes back to the join page alone, wherever a proxy has put that.
        secure = self.links.address.startswith("https:")
        response.set_cookie(_COOKIE, self._visits[visit], _COOKIE_SECONDS, path=None, secure=secure, httponly=True)
        return response

    async def show_overview(self, token: str, after: str = "", wait: bool = False) -> Response:
        self._check("researcher", token)
        return await self._news(self._overview, self._overview_version, after, wait)

    async def intervene(self, token: str, request: Request) -> Response:
        self._check("researcher", token)
        form = await _form(request)
        return await _outcome(overview.act(self.host, form), token, form, self._overview, self._overview_version)

    async def download_links(self, token: str) -> Response:
        self._check("researcher", token)
        return Response(overview.link_sheet(self.host, self.links), media_type="text/csv", headers=HEADERS)

    async def _news(self, page: Callable[[], Page], version: Callable[[], str], after: str, wait: bool) -> Response:
        """Return the page, or no content if it is still at the version `after`.

        With `wait`, wait for a change first.
        """
        if wait:
            await self.host.wait_until(lambda: version() != after, POLL_SECONDS)
        now = version()
        if after and now == after:
            return Response(status_code=204, headers=HEADERS)
        return _html(page().html(now))

    def _version(self, place: Place) -> str:
        """Return a text that changes whenever the place's page does, or an empty one if it never will again.

        Call it before making the page, since it brings the room up to date.
        """
        self.host.follow(place.room)
        if place.room.phase in ("over", "failed"):
            return ""
        return digest([place.room.phase, place.room.pages.progress(place), place.asking and place.asking.step])

    async def _answer(self, place: Place, form: Form) -> None:
        asking = self.host.pending_question(place, form.get("step", ""))
        await self.host.answer(place, asking.step, place.room.pages.read(place, asking.question, form))

    def _terms_page(self, cookie: str) -> Page:
        earlier = cookie if cookie in self.places and self.places[cookie].room.phase != "over" else ""
        if free := overview.vacancies(self.host):
            return next(iter(free.values())).with_variables(visit=secrets.token_hex(), earlier=earlier)
        return _FULL.with_variables(earlier=earlier)

    def _overview(self) -> Page:
        return overview.page(self.host, self.links)

    def _overview_version(self) -> str:
        places = self.places.values()
        return digest(
            [self.host.pause_reason, [(self._version(each), each.asking and each.asking.minutes) for each in places]]
        )

    def _token(self, place: Place) -> str:
        return overview.link_of(place, self.links).rpartition("/")[2]

    def _place(self, token: str) -> Place:
        if token not in self.places:
            raise HTTPException(404)
        return self.places[token]

    def _check(self, page: str, token: str) -> None:
        if not self.links.opens(page, token):
            raise HTTPException(404)


def _seat_page(place: Place) -> Page:
    return place.room.pages.page(place)


async def _outcome(
    attempt: Awaitable[None], token: str, form: Form, page: Callable[[], Page], version: Callable[[], str]
) -> Response:
    """Make an attempt, and redirect to the page if it works. Otherwise show the page with the reason and the form."""
    try:
        await attempt
    except HarborcoError as refusal:
        now = version()
        return _html(page().html(now, str(refusal), form), 422 if isinstance(refusal, InputError) else 409)
    return RedirectResponse(token, 303, HEADERS)


async def _form(request: Request) -> Form:
    if int(request.headers.get("content-length", MAX_FORM_BYTES + 1)) > MAX_FORM_BYTES:
        raise HTTPException(413, "That is far too long. Please go back and shorten it.")
    return {name: str(value) for name, value in (await request.form(max_files=0)).items()}


async def _error_page(request: Request, error: Exception) -> Response:
    assert isinstance(error, AnyHTTPException)
    words = ("This link opens nothing", _UNKNOWN) if error.status_code == 404 else ("That was not sent", error.detail)
    return _html(message(*words).html(), error.status_code)


def _html(text: str, status: int = 200) -> Response:
    return HTMLResponse(text, status, HEADERS)
