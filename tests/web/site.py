import asyncio
from contextlib import ExitStack

import httpx2
import pytest

from harborco.api.running import make_plan
from harborco.kinds.registry import KINDS
from harborco.studies.runner import RunOptions
from harborco.web import overview
from harborco.web.app import build_app
from harborco.web.host import Host
from harborco.web.links import Links
from tests.web.serving import fields, version_of


class Site:
    """The application in this process. Its event loop runs only while a request is being made."""

    def __init__(self, loop, study, folder, options):
        self.run, self.host = loop.run, Host(make_plan(study, {}), folder, options, KINDS)
        links = Links(folder, "http://site.test")
        self.client = httpx2.AsyncClient(
            transport=httpx2.ASGITransport(build_app(self.host, links)), follow_redirects=True
        )
        self.researcher, self.join = links.url("researcher"), links.url("join")
        self.seats = [overview.link_of(place, links) for place in overview.personal_places(self.host)]
        self.run(self.host.start())

    def get(self, link, **parameters):
        return self.run(self.client.get(link, params=parameters))

    def post(self, link, **form):
        return self.run(self.client.post(link, data=form))

    def submit(self, link, **form):
        return self.post(link, **fields(self.get(link).text) | form)

    def wait_for(self, link, words):
        page = self.get(link).text
        while words not in page:
            assert version_of(page), page
            page = self.get(link, after=version_of(page), wait=True).text
        return page

    def stop(self):
        self.run(self.host.stop("stopped"))


@pytest.fixture
def serve(tmp_path, server):
    """Starts a study in tmp_path/run. Starting another stops the one before. The model server outlives both."""
    with asyncio.Runner() as loop, ExitStack() as running:

        def serve(study, **options):
            running.close()
            site = Site(loop, study, tmp_path / "run", RunOptions(**options))
            running.callback(site.stop)
            return site

        yield serve
