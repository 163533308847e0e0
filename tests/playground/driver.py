"""The playground as a user sees and works it."""

from urllib.parse import urlencode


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
        self.page.goto(f"{self.url}/#{urlencode(state)}")
        return self.settled()

    def settled(self):
        """The page, once it shows the answer to its latest state."""
        self.page.wait_for_selector("#results[aria-busy=false]")
        return self.page

    def slide(self, **values):
        for slider, value in values.items():
            self.page.locator(f"#{slider}").fill(str(value))

    def choose(self, switch, option):
        self.page.get_by_role("group", name=switch).get_by_label(option, exact=True).check()

    def documents(self):
        texts = self.page.locator("#documents").input_value().split("\n\n")
        return [{"id": f"doc-{number}", "text": text} for number, text in enumerate(texts, 1)]

    def texts(self, selector):
        return self.settled().locator(selector).all_text_contents()

    def ranking(self):
        return list(zip(self.texts(".hit h3"), self.texts(".score:first-child data"), strict=True))

    def baseline(self):
        return dict(zip(self.texts(".hit h3"), self.texts(".score:last-child data"), strict=True))

    def curl(self):
        self.page.locator("#copy").click()
        self.page.get_by_role("button", name="Copied").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def load_judgments(self, files):
        """`files` maps names to texts."""
        self._unfold_tuning()
        self.page.get_by_label("Load judgments").set_input_files(
            [
                {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
                for name, text in files.items()
            ]
        )

    def tune(self):
        """Gives the judgments that the page sent."""
        self._unfold_tuning()
        with self.page.expect_request("**/tune") as sent:
            self.page.get_by_role("button", name="Tune").click()
        self.page.wait_for_selector("#heat-map table")
        return sent.value.post_data_json["judgments"]

    def _unfold_tuning(self):
        for folded in self.page.locator("#tuning:not([open]) summary").all():
            folded.click()
