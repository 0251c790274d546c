import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

HOSTILE = '</text></svg><script>alert(1)</script><img src="x" onerror="alert(2)">&amp;\'\x1b\uffff'
ELEMENTS = {
    *("html", "head", "meta", "link", "title", "body", "style", "div", "h1", "h2", "h3", "p", "b"),
    *("table", "tbody", "tr", "th", "td", "figure", "figcaption"),
    *("svg", "rect", "path", "circle", "text"),
}
SCORES = {"classes", "confusion", "roc", "precision_recall"}
SHARED = {"importance", "effect_1", "boundary", "waterfall", "worst_1", "worst_2", "worst_3"}
ERRORS = {"predictions", "residuals"}
CASES = {
    "svm": ("--target kind --grid C=1,10 --grid gamma=0.1,1", SCORES | {"c_and_gamma", "tuning"}),
    "linear": ("--target kind --model linear", SCORES),
    "tree": ("--target kind --model tree", SCORES | {"tree"}),
    "forest": ("--target price --model forest", ERRORS | {"tree", "out_of_bag"}),
    "regressor": ("--target price", ERRORS | {"tube", "c_and_gamma"}),
    "votes": ("--target kind --model forest", SCORES | {"tree", "out_of_bag", "votes"}),
    "detector": ("--task outliers", {"decisions"}),
}

# Pairs of texts in one figure that overlap. A box is taller than its letters, hence the allowance.
COLLISIONS = """[...document.querySelectorAll('figure')].flatMap(figure => {
  const collide = (one, other) => {
    const a = one.getBBox(), b = other.getBBox();
    const turn = one.getScreenCTM().inverse().multiply(other.getScreenCTM());
    const corners = Object.values(DOMQuad.fromRect(b).toJSON()).map(p => p.matrixTransform(turn));
    const shared = (axis, size) => Math.min(a[axis] + size, Math.max(...corners.map(p => p[axis])))
      - Math.max(a[axis], Math.min(...corners.map(p => p[axis])));
    return shared('x', a.width) > 1 && shared('y', a.height) > 3;
  };
  const texts = [...figure.querySelectorAll('text')];
  return texts.flatMap((one, place) => texts.slice(0, place).filter(other => collide(one, other))
    .map(other => [figure.dataset.name, one.textContent, other.textContent]));
})"""


def write_table(path, seed):
    """Names, categories and labels are markup, or too long for a phone."""
    random = np.random.default_rng(seed)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([HOSTILE, "W" * 200, "day", "<b>group</b>", "price", "kind"])
        for row in range(150):
            first, second = random.normal([2 * (row % 3), 3 * (row % 3 == 1)]).round(4)
            day = np.datetime64("2020-01-01") + random.integers(900)
            group = [HOSTILE, "<i>", "plain"][row % 3 if row % 5 else 0]
            price = round(first + second + random.normal(), 3)
            kind = [HOSTILE + "a", "--><u>", "長い" * 40][row % 3]
            writer.writerow([first if row % 11 else "", second, day, group, price, kind])


@pytest.fixture
def tables(command):
    write_table("train.csv", 0)
    write_table("test.csv", 1)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    assert path, "these tests need Chromium; make test installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


def check_page(browser, path):
    """Returns the names of the figures and the text."""
    address = Path(path).resolve().as_uri()
    events = []
    with browser.new_page() as page:
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda what: events.append(str(what)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(address)
        for width in [360, 1280]:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            cut_off = page.evaluate(
                """[...document.querySelectorAll('figure text')].filter(text => {
                  const own = text.getBoundingClientRect();
                  const room = text.closest('figure > svg').getBoundingClientRect();
                  return own.left < room.left - 1 || own.right > room.right + 1 ||
                         own.top < room.top - 1 || own.bottom > room.bottom + 1;
                }).map(text => text.textContent)"""
            )
            assert cut_off == []
        assert page.evaluate(COLLISIONS) == []
        tags = page.evaluate("[...document.querySelectorAll('*')].map(node => node.localName)")
        assert set(tags) <= ELEMENTS
        assert events == [address]
        names = page.evaluate("[...document.querySelectorAll('figure')].map(f => f.dataset.name)")
        return set(names), page.inner_text("body")


@pytest.mark.parametrize("case", CASES)
def test_a_browser_finds_nothing_wrong(command, tables, browser, case):
    flags, own_figures = CASES[case]
    command.run(f"train train.csv {flags} -o model.hw")
    command.run("report model.hw test.csv -o report.html --figures figures")
    names, text = check_page(browser, "report.html")
    assert {name for name in names if not re.match("effect_[2-4]", name)} == SHARED | own_figures
    assert "</text></svg><script>" in text
    assert "scored on training rows" not in text
    assert ("duality gap" in text) == (case not in {"tree", "forest", "votes"})
    assert {path.stem for path in Path("figures").iterdir()} == names
    for path in Path("figures").iterdir():
        assert ElementTree.parse(path).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert not re.search(r"\b(nan|inf)\b", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "flags",
    [
        "--target kind --model forest --n-estimators 20",
        "--target kind --model tree --criterion entropy --ccp-alpha 0",
        "--target kind --grid C=0.001,0.01,0.1,1,10,100,1000 --grid gamma=0.001,0.1,1 --folds 2",
        "--target price --grid C=1e9,1e11,1e13 --grid gamma=0.0001,0.001,0.01,0.1,1 --conformal",
        "--target price --model tree",
        "--target dear --drop price --model linear --loss log --costs no=1000000",
        "--target dear --drop price",
    ],
)
def test_text_fits_with_20_classes_long_names_and_large_numbers(command, browser, flags):
    for seed, name in enumerate(["train.csv", "test.csv"]):
        random = np.random.default_rng(seed)
        lines = ["yearly turnover of the whole group in cents,tiny share,kind,dear,price"]
        for row in range(400):
            turnover, share = random.normal([row % 5, row // 5 % 4], 0.4)
            price = 3e12 * (turnover + share + random.normal())
            kind = f"comp.systems.hardware.of.the.kind.{row % 20}"
            dear = "yes" if price > 1.2e13 else "no"
            lines.append(f"{turnover * -1e11:.0f},{share * 1e-7},{kind},{dear},{price:.0f}")
        Path(name).write_text("\n".join(lines) + "\n")
    command.run(f"train train.csv {flags} -o model.hw")
    command.run("report model.hw test.csv -o report.html")
    names, text = check_page(browser, "report.html")
    assert names >= SHARED
    assert not re.search(r"\d[,.]?…|…,\d", text), "a number is cut short"


def test_compare_reports_on_the_held_out_rows(command, tables, browser):
    command.run("compare train.csv --target kind --folds 2 --report report.html")
    names, text = check_page(browser, "report.html")
    assert names >= (SHARED | SCORES | {"comparison"}) - {"worst_3"}  # Two rows are wrong.
    assert "Random forest" in text
    assert "scored on training rows" not in text


def test_the_summary_agrees_with_evaluate_and_warns_of_training_rows(command, model):
    out, err = command.run("report model.hw shapes.csv -o report.html")
    accuracy = command.json("evaluate model.hw shapes.csv")["accuracy"]
    assert f"On 120 rows its accuracy is {accuracy:.2%}" in out
    assert "scored on training rows" in err
    assert "the table that it was trained from" in Path("report.html").read_text(encoding="utf-8")
    command.run("train shapes.csv --target shape --holdout 0.25 -o part.hw")
    assert "scored on training rows" in command.run("report part.hw shapes.csv -o report.html")[1]


def test_threads_do_not_change_a_report(command, tables):
    for threads in [1, 2]:
        command.run(f"train train.csv --target price --model forest -o f.hw --threads {threads}")
        command.run(f"report f.hw test.csv -o {threads}.html --threads {threads}")
    assert Path("1.html").read_bytes() == Path("2.html").read_bytes()


def test_columns_and_row_choose_the_figures(command, model):
    command.run("report model.hw shapes.csv --columns colour,mass --row 7 --figures figures")
    boundary = Path("figures/boundary.svg").read_text(encoding="utf-8")
    assert re.findall(">(colour|mass|size|green)<", boundary) == ["green", "colour", "mass"]
    assert "row 7 " in Path("figures/waterfall.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["svm", "linear", "forest"])
def test_the_map_of_images_marks_the_pixel_that_matters(command, kind):
    pixels = np.random.default_rng(0).integers(60, size=(80, 6, 6), dtype=np.uint8)
    labels = np.arange(80, dtype=np.uint8) % 2
    pixels[:, 1, 4] += 190 * labels
    for name, array in {"images": pixels, "labels": labels}.items():
        sizes = b"".join(size.to_bytes(4) for size in array.shape)
        Path(name).write_bytes(bytes([0, 0, 8, array.ndim]) + sizes + array.tobytes())
    command.run(f"train images --labels labels --model {kind} -o model.hw")
    command.run("report model.hw images --labels labels --figures figures")
    cells = ElementTree.parse("figures/importance_map.svg").find("{*}svg")
    assert np.argmin([int(cell.get("fill")[1:3], 16) for cell in cells]) == 1 * 6 + 4


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("", 2, "would be lost"),
        ("-o r.html --columns size", 2, "two columns"),
        ("-o r.html --columns size,size", 2, "two that differ"),
        ("-o r.html --columns size,masss", 2, "'mass'"),
        ("-o r.html --row 120", 2, "rows 0 to 119"),
        ("-o r.html --json", 2, "--json"),
        ("-o shapes.csv", 2, "overwrite an input"),
        ("--figures shapes.csv", 1, "cannot make the folder"),
        ("-o r.html --target colour", 1, "none of the model's"),
    ],
)
def test_refusals(command, model, flags, code, message):
    out, err = command.run(f"report model.hw shapes.csv {flags}", code)
    assert out == ""
    assert message in err
    assert not Path("r.html").exists()


def test_compare_keeps_its_report_off_its_other_files(command, shapes):
    compare = "compare shapes.csv --target shape"
    assert "overwrite an input" in command.error(f"{compare} --report shapes.csv", 2)
    assert "same file" in command.error(f"{compare} --report best -o best", 2)
