import gzip
import re

from reviewqueue.live.rows import MAX_DECISIONS
from tests.pages.records import planned

PACKED = {"Accept-Encoding": "gzip, br"}


def test_a_static_file_is_cached_for_ever_only_under_the_address_of_its_content(admin):
    address = re.search(r"/static/trident.css\?v=\w+", admin.get("/").text)[0]
    packed, plain = admin.get(address, headers=PACKED), admin.get("/static/trident.css?v=older")
    assert gzip.decompress(packed.getvalue()) == plain.getvalue()
    assert "immutable" in packed["Cache-Control"]
    assert (plain["Cache-Control"], plain["Content-Type"]) == ("no-cache", 'text/css; charset="utf-8"')
    assert admin.get("/static/trident.css", headers={"If-None-Match": plain["ETag"]}).status_code == 304


def test_only_static_files_are_served_as_such(admin):
    for path in ("/static/../manage.py", "/static/", "/static/nothing.js", "/trident.css"):
        assert admin.get(path).status_code == 404, path


def test_a_page_is_compressed_unless_another_site_asked_for_it(admin):
    for site, encoding in [("same-origin", "gzip"), ("none", "gzip"), ("cross-site", None), ("same-site", None)]:
        assert admin.get("/?q=x", headers=PACKED | {"Sec-Fetch-Site": site}).get("Content-Encoding") == encoding


def test_the_first_load_of_a_full_queue_is_under_100_kb(admin, new_run):
    for _ in range(MAX_DECISIONS):
        planned(new_run())
    page = admin.get("/", headers=PACKED).content
    addresses = set(re.findall(r'"(/static/[^"#]+)', gzip.decompress(page).decode()))
    assert len(page) + sum(len(admin.get(each, headers=PACKED).getvalue()) for each in addresses) < 100_000
