"""The playground as a user sees and works it."""

from urllib.parse import urlencode

KEY, READ_KEY = "the-key-that-may-write", "the-key-that-only-reads"


def four_places(number):
    return f"{number:.4f}".replace("-", "−")


def ranking(result):
    """What the page should show for one of the API's results."""
    return [(hit["id"], four_places(hit["score"])) for hit in result["hits"]]


class Playground:
    def __init__(self, page, url):
        self.page = page
        self.url = url

    def open(self, **state):
        self.page.goto(f"{self.url}/#{urlencode(state or {'corpus': ''})}")
        return self.settled()

    def settled(self):
        """The page, once it shows the answer to its latest state."""
        self.page.wait_for_selector("#results[aria-busy=false]")
        return self.page

    def slide(self, **values):
        for slider, value in values.items():
            self.page.locator(f"#{slider}").fill(str(value))

    def unfold(self, title):
        for folded in self.page.locator("details:not([open]) > summary", has_text=title).all():
            folded.click()

    def type_option(self, label, text):
        self.unfold("More options")
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def look_up(self, id):
        """What the page says of a document."""
        self.unfold("Why is it not found?")
        self.page.get_by_label("Document id").fill(id)
        return " ".join(self.texts(".reasons li"))

    def choose(self, switch, option):
        self.page.get_by_role("group", name=switch).get_by_label(option, exact=True).check()

    def documents(self):
        texts = self.page.locator("#documents").input_value().split("\n\n")
        return [{"id": f"doc-{number}", "text": text} for number, text in enumerate(texts, 1)]

    def texts(self, selector):
        return self.settled().locator(selector).all_text_contents()

    def ranking(self):
        return list(zip(self.texts("#hits h3"), self.texts("#hits .score:first-child data"), strict=True))

    def baseline(self):
        return dict(zip(self.texts(".hit h3"), self.texts(".score:last-child data"), strict=True))

    def curl(self):
        self.page.locator("#copy").click()
        self.page.get_by_role("button", name="Copied").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def load_judgments(self, files):
        """`files` maps names to texts."""
        self.unfold("Tuning")
        self.page.get_by_label("Load judgments").set_input_files(
            [
                {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
                for name, text in files.items()
            ]
        )
        self.page.locator("#tuning-status", has_not_text="Reading").wait_for(state="attached")

    def press(self, button):
        """Presses a button of the tuning panel, and gives its status once the work is done."""
        self.unfold("Tuning")
        self.page.get_by_role("button", name=button, exact=True).click()
        self.page.wait_for_selector("#tuning[aria-busy=false]")
        return self.page.locator("#tuning-status").text_content()

    def tune(self):
        """Gives the judgments that the page sent."""
        with self.page.expect_request("**/tune") as sent:
            self.press("Tune")
        return sent.value.post_data_json["judgments"]
