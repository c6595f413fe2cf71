import base64
import re

import pytest
from playwright.sync_api import expect

from briefs.block import contract_from
from tests.editor.tabs import FEES, PNG
from tests.runs.test_real_clis import PLAN, add
from tests.support.instance import Run, eventually
from tests.support.model_server import ModelServer, Result, Tool
from trident.sandbox.process import Process

PASTE_AN_IMAGE = """bytes => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "shot.png"));
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def is_waiting(folder):
    process = Process(folder)
    return process.state() == "running" and "waiting for never" in process.output().stdout


def ask(editor, words="Record the work"):
    editor.button("Draft it for me").first.click()
    editor.keys.type(words)
    editor.keys.press("Control+Enter")


def take(editor, part, label):
    editor.page.get_by_role("group", name=f"Drafted {part}").get_by_role("button", name=label).click()


def test_a_draft_is_taken_part_by_part_and_overwrites_nothing_typed_meanwhile(trident, new_editor, new_project):
    editor = new_editor(project=new_project({"draft": {"wait": "drafted"}}))
    ask(editor)
    editor.says("waiting for drafted")
    editor.field("Title").fill("My title")
    editor.field("SPEC").fill("My words.")
    editor.field("Add a gap").fill("My gap")
    trident.signal("drafted")
    take(editor, "SPEC", "Add to mine")
    take(editor, "FIXES", "Use")
    expect(editor.field("CURRENT")).to_have_value("")
    expect(editor.button("F1 closes G2")).to_be_visible()
    editor.button("Use all").click()
    expect(editor.page.get_by_text("Draft by")).to_be_hidden()
    editor.repair("G1 is neither", "Defer it")
    contract = contract_from(editor.saved())
    assert (contract.title, contract.spec) == ("My title", "My words.\n\nThe work is recorded.")
    assert [gap.text for gap in contract.gaps] == ["My gap", "There is no record."]


@pytest.mark.long
def test_a_drafts_questions_are_at_most_three_and_their_answers_shape_the_next(new_editor, new_project):
    questions = [{"text": f"Question {number}?", "options": [f"Option {number}"]} for number in range(5)]
    script = [{"if": "Answer: Option 1", "result": {"title": "Answered"}}, {"result": {"questions": questions}}]
    editor = new_editor(project=new_project({"draft": script}))
    ask(editor)
    expect(editor.page.get_by_placeholder("Your answer")).to_have_count(3)
    editor.page.reload()
    editor.button("Option 1").click()
    editor.button("Draft again with my answers").click()
    editor.says("Answered")
    editor.button("Use all").click()
    editor.is_ready()


@pytest.mark.long
def test_a_draft_can_be_cancelled_and_one_that_fails_says_why(trident, new_editor, new_project):
    script = [{"if": "slowly", "wait": "never"}, {"exit": 3}]
    editor = new_editor(project=new_project({"draft": script}))
    ask(editor, "Do it slowly")
    editor.says("waiting for never")
    [folder] = [each for each in trident.home.glob("attempts/*[0-9]") if is_waiting(each)]
    editor.button("Cancel").click()
    eventually(lambda: not is_waiting(folder), "the agent to end")
    editor.button("Draft it for me").first.click()
    editor.field("What should change?").fill("Do it now")
    editor.button("Draft").click()
    editor.says("There is no draft")
    expect(editor.button("Try again")).to_be_visible()


@pytest.mark.long
def test_a_pasted_screenshot_reaches_the_model_through_the_real_cli(trident, new_editor, new_project):
    def model(talk):
        if talk.calls:
            return Result(PLAN | {"steps": [{"text": "Add it.", "fixes": ["F1", "F2"], "files": []}]})
        return Tool("Read", {"file_path": re.search(r"/\S+/attachments/1\.png", talk.prompt)[0]})

    with ModelServer(model) as server:
        editor = new_editor(FEES, new_project(planner=add(trident, "claude", server)))
        editor.page.evaluate(PASTE_AN_IMAGE, list(PNG))
        expect(editor.page.get_by_role("img", name="shot.png")).to_have_js_property("naturalWidth", 1)
        editor.button("Submit brief").click()
        Run(trident, editor.submitted()).asks("plan")
    sent = str([request.body for request in server.requests])
    assert "'type': 'image'" in sent
    assert base64.b64encode(PNG).decode() in sent


@pytest.mark.long
def test_a_file_that_is_no_image_or_too_large_is_refused_and_an_image_can_be_removed(new_editor):
    editor = new_editor()
    picker = editor.page.get_by_label("pick a screenshot")
    for content, words in [(b"Words", "is not a PNG"), (PNG.ljust(10 * 1024**2 + 1), "at most 10 MB")]:
        picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": content})
        editor.says(words)
    picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": PNG})
    editor.button("Remove a.png").click()
    expect(editor.page.get_by_role("img", name="a.png")).to_have_count(0)
