"""A report opened from disk in the installed Chromium or Firefox.

Selenium drives these, since Playwright can drive only its own build of Firefox.
"""

import os
import shutil
from contextlib import contextmanager

import pandas as pd
from conftest import CHROMIUM_FLAGS
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAMS = {"chromium": ("chromium",), "firefox": ("firefox-esr", "firefox")}
RECORD_ERRORS = """window.errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));"""


def find_program(variable, *names):
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launch(name, program, downloads):
    if name == "chromium":
        options = webdriver.ChromeOptions()
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options.arguments.extend(["--headless", *CHROMIUM_FLAGS, *["--no-sandbox"] * as_root])
        saving = {"download.default_directory": str(downloads)}
        saving["profile.default_content_setting_values.automatic_downloads"] = 1
        options.add_experimental_option("prefs", saving)
        service = webdriver.ChromeService(find_program("CHROMEDRIVER", "chromedriver"))
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        service = webdriver.FirefoxService(find_program("GECKODRIVER", "geckodriver"))
    options.binary_location, options.enable_bidi = program, True
    with (webdriver.Chrome if name == "chromium" else webdriver.Firefox)(
        options, service
    ) as driver:
        yield Reader(driver, downloads)


class Reader:
    """Someone at the browser, with one explorer of a report before them."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def visit(self, path, width=1100):
        window = self.driver.current_window_handle
        size = {"width": width, "height": 900}
        self.driver.browsing_context.set_viewport(context=window, viewport=size)
        self.driver.get(path.as_uri())
        self.driver.execute_script(RECORD_ERRORS)

    def open(self, name):
        """Unfold an explorer, and turn to it."""
        self.root = self.driver.find_element(
            By.CSS_SELECTOR, f".explorer-host[data-explorer={name}]"
        )
        for fold in self.root.find_elements(By.XPATH, "ancestor::details[not(@open)]/summary"):
            self.click(fold)
        self.until(lambda: self.all(".cl[data-theme]"))

    @property
    def errors(self):
        return self.driver.execute_script("return window.errors ?? []")

    def all(self, selector):
        return self.root.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.root.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.get_property("textContent") for element in self.all(selector)]

    def stat(self, name):
        return self.texts(f"[data-stat={name}]")[0]

    def button(self, text):
        return self.root.find_element(By.XPATH, f".//button[contains(., '{text}')]")

    def click(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def click_corner(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        left, up = (8 - element.size[side] // 2 for side in ("width", "height"))
        ActionChains(self.driver).move_to_element_with_offset(element, left, up).click().perform()

    def press(self, key):
        self.click(self.one(f'[data-key="{key}"]'))

    def type(self, kind, text):
        box = self.one(f"input[type={kind}]")
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(Keys.DELETE + text)

    def menu(self, label):
        return Select(self.one(f'select[aria-label="{label}"]'))

    def picture(self):
        return self.driver.execute_script("return arguments[0].toDataURL()", self.one("canvas"))

    def download(self, button):
        for old in self.downloads.iterdir():
            old.unlink()
        self.click(self.button(button))

        def finished():
            files = list(self.downloads.iterdir())
            whole = len(files) == 1 and files[0].suffix in (".csv", ".yaml")
            return whole and files[0].stat().st_size and files[0]

        return self.until(finished)

    def table(self):
        return pd.read_csv(self.download("as CSV"), dtype={"cluster": str, "component": str})
