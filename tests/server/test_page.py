"""The page in a real browser."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import mbsp

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update".split()
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 700}
TEXT = "😀\n\nMary bought a book. The dog did not chase John Smith."
STORY = (
    "The bank said on Tuesday that Acme Corp., the largest maker of pumps in the United States, had agreed "
    f"to buy a very big old red brick water pump factory building for $4 million at {'w' * 200}.com. "
) * 4 + "It ended."


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def visit(browser, client):
    """Opens the page for a new user. It must throw nothing, and load nothing from elsewhere."""
    pages, errors, requests = [], [], []

    def open_page(text=None, path="", viewport=WIDE, **options):
        page = browser.new_page(viewport=viewport, **options)
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{client.base_url}{path}")
        if text:
            enter(page, text)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors
    assert all(url.removeprefix("blob:").startswith(str(client.base_url)) for url in requests)


def enter(page, text):
    page.get_by_label("Text to parse").fill(text)
    press(page, "Parse")
    expect(page.locator(".sentence")).to_have_count(len(mbsp.parse(text).sentences))
    expect(page.locator("#busy")).to_be_hidden()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def word(page, text):
    return page.locator(".word", has_text=re.compile(f"^{text} ")).last


def words_of(page, selector):
    return [text.split()[0] for text in page.locator(selector).all_text_contents()]


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return Path(download.value.path())


def fits(page):
    return page.evaluate(
        """() => [...document.querySelectorAll(".word, section, button, pre, td")].every(
            (found) => found.getBoundingClientRect().right <= document.documentElement.clientWidth)"""
    )


def test_facts_names_and_matches_light_up_their_words(visit):
    page = visit(TEXT)
    expect(page.locator("#facts .row")).to_contain_text(["Mary buy a book", "The dog not chase John Smith"])
    page.locator("#facts .row").first.hover()
    assert words_of(page, ".lit") == ["Mary", "bought", "a", "book"]
    page.locator("#names .row", has_text="John Smith person").focus()
    assert words_of(page, ".lit") == ["John", "Smith"]

    page.get_by_label("Pattern").fill("buy {NP")
    press(page, "Search")
    expect(page.locator("#outcome")).to_contain_text("In the pattern")
    page.get_by_label("Pattern").fill("buy {NP}")
    press(page, "Search")
    page.locator("#matches .row").click()
    assert words_of(page, ".marked") == ["bought", "a", "book"]


def test_a_word_or_a_fact_is_explained_and_labels_have_plain_names(visit):
    page = visit(TEXT)
    word(page, "Smith").click()
    expect(page.locator(".decision summary").first).to_contain_text("PERSON")
    expect(page.locator(".decision summary").nth(1)).to_contain_text("NNP")
    expect(page.locator(".decision .reasons li").first).to_be_visible()
    page.get_by_role("button", name="Why?").last.click()
    expect(page.locator(".decision").first).to_contain_text("negated")

    page.locator(".relation", has_text="SBJ").first.hover()
    expect(page.get_by_role("tooltip")).to_have_text("subject")
    word(page, "book").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("OBJ: direct object")


def test_keys_work(visit):
    page = visit(TEXT)
    page.evaluate(
        "window.cancelled = []; addEventListener('keydown', (e) => cancelled.push(e.defaultPrevented))"
    )
    word(page, "Mary").focus()
    page.keyboard.press("Tab")
    expect(word(page, "bought")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="“bought”")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(word(page, "bought")).to_be_focused()
    word(page, "book").click()
    for key in ("Space", "Control+c", "Control+f"):
        page.keyboard.press(key)
    assert page.evaluate("cancelled") == [False] * 8


def test_markup_stays_text(visit):
    page = visit("Mary bought <img/src=x> and <i>books</i>. <u>Acme</u> sold <s>them</s>.")
    word(page, "<i>").click()
    expect(page.locator(".decision").first).to_contain_text("<i>")
    page.get_by_text("Correct this word").click()
    press(page, "Correct the tag")
    expect(page.locator("#lessons")).to_contain_text("<i>")
    assert not page.locator("img, i, u, s").count()


def test_a_correction_changes_the_parse_for_this_browser_alone(visit):
    text = "We hired Quorl Bazaar today."
    page = visit(text)
    word(page, "Quorl").click()
    page.get_by_text("Correct this word").click()
    page.get_by_label("Name", exact=True).select_option("LOC")
    page.get_by_label("To", exact=True).select_option(label="Bazaar")
    press(page, "Correct the name")
    expect(page.locator("#names")).to_contain_text("Quorl Bazaar place")
    expect(page.locator(".decided").first).to_contain_text("lesson", ignore_case=True)
    word(page, "today").click()
    page.get_by_label("Tag", exact=True).select_option("UH")
    press(page, "Correct the tag")
    expect(word(page, "today")).to_contain_text("UH")
    page.reload()
    expect(word(page, "today")).to_contain_text("UH")
    expect(word(visit(text), "today")).not_to_contain_text("UH")

    doc = mbsp.parse(text, lessons=downloaded(page, "Download as a lessons file"))
    assert (doc[4].tag, doc.entities[0].text, doc.entities[0].type) == ("UH", "Quorl Bazaar", "LOC")
    press(page, "Forget")
    expect(word(page, "today")).not_to_contain_text("UH")


def test_copy_and_download(visit):
    page = visit(TEXT, permissions=["clipboard-read", "clipboard-write"])
    assert downloaded(page, "Download").read_text("utf-8").startswith("id,subject,predicate,")
    page.get_by_label("Result").select_option(label="Parse as CoNLL-U")
    press(page, "Copy")
    expect(page.locator("#notice")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == mbsp.parse(TEXT).format("conllu")


def test_back_and_reload_keep_the_text_and_the_theme(visit):
    page = visit(TEXT)
    press(page, "Dark theme")
    page.get_by_role("link", name="API").click()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(word(page, "Smith")).to_be_visible()
        expect(page.get_by_label("Text to parse")).to_have_value(TEXT)
        expect(page.locator(".mbsp")).to_have_css("background-color", "rgb(23, 28, 36)")


def test_a_server_that_is_gone_or_hangs_shows(visit):
    page = visit(STORY)
    word(page, "bank").click()
    expect(page.locator(".decision").first).to_be_visible()
    page.route("**/*", lambda route: route.abort())
    word(page, "ended").click()
    expect(page.locator("#panel").get_by_text("does not answer")).to_be_in_viewport()
    expect(page.locator(".decision")).to_have_count(0)
    press(page, "Parse")
    page.mouse.wheel(0, 2000)
    expect(page.locator("#notice")).to_be_in_viewport()

    held = []
    page.route("**/*", lambda route: held.append(route))
    press(page, "Parse")
    expect(page.locator("#busy")).to_be_in_viewport()
    page.unroute_all()
    press(page, "Parse")
    expect(page.locator("#notice")).to_be_hidden()


def test_a_long_text_is_shown_in_parts_and_searched_whole(visit):
    page, box = visit(), "#text"
    low = page.locator(box).bounding_box()["height"]
    page.fill(box, ("😀 Cats sleep." + " " * 900 + "\n\n") * 50 + "Mary bought a book.")
    expect(page.locator("#part")).to_contain_text("Part 1 of 3")
    assert page.locator(box).bounding_box()["height"] > 2 * low
    page.get_by_label("Pattern").fill("buy NP")
    press(page, "Search")
    page.locator("#matches .row").click()
    expect(page.locator("#part")).to_contain_text("Part 3 of 3")
    assert words_of(page, ".marked") == ["bought", "a", "book"]
    expect(word(page, "book")).to_be_in_viewport()


def test_on_a_phone_a_tapped_word_stays_visible(visit):
    page = visit(STORY, viewport=NARROW, has_touch=True, is_mobile=True)
    assert fits(page)
    for tapped in (page.get_by_role("button", name="Why?").last, word(page, "ended")):
        expect(page.locator("#panel")).to_be_hidden()
        tapped.tap()
        expect(page.locator(".decision").first).to_be_visible()
        box = word(page, "ended").bounding_box()
        assert 0 <= box["y"] <= page.locator("#panel").bounding_box()["y"] - box["height"]
        page.get_by_role("button", name="Close").tap()
    page.locator(".relation").last.tap()
    expect(page.get_by_role("tooltip")).to_have_text("subject")


def test_sentences_wrap_alone_in_print_and_in_a_notebook(visit):
    doc, page = mbsp.parse(STORY), visit(path="status", viewport=NARROW, is_mobile=True)
    page.set_content(doc.format("html"))
    assert page.evaluate("innerWidth") == NARROW["width"] and fits(page)
    page.emulate_media(media="print")
    assert fits(page)

    page = visit(path="status")
    page.set_content(mbsp.parse("The dog chased Mary.")._repr_html_() + doc._repr_html_())
    assert fits(page)
    arrow, dog = (
        page.locator(kind).nth(n).bounding_box() for kind, n in [(".arc.argument", 0), (".word", 1)]
    )
    assert arrow["x"] == pytest.approx(dog["x"] + dog["width"] / 2, abs=2)


def test_the_description_of_the_api(visit, client):
    page = visit(path="docs", viewport=NARROW)
    route = page.locator("section", has_text="POST /search")
    expect(route.locator("td:has(.required) code")).to_have_text(["text", "pattern"])
    assert fits(page)
    body = json.dumps({"text": "It's $5.", "pattern": "CD"})
    route.get_by_role("textbox").fill(body)
    curl = ["curl", f"{client.base_url}search", "-H", "Content-Type: application/json", "-d", body]
    assert shlex.split(route.locator(".curl").text_content()) == curl
    route.get_by_role("button").click()
    expect(route.locator(".answer")).to_contain_text('200 {"matches":[{')
    page.route("**/*", lambda request: request.abort())
    route.get_by_role("button").click()
    expect(route.locator(".answer")).to_have_text(re.compile("^The server does not answer"))
