import re

import manual
import pytest
from manual import BLOCK, PAGES, ROOT, agree, examples

from cuvalence.cli.main import _parser

TEXTS = {page: page.read_text("utf-8") for page in PAGES}
WITH_EXAMPLES = [page for page in PAGES if examples(TEXTS[page]) and page != manual.NEEDS_FEFF]
LINK = re.compile(r"""\]\((?!https?:)([^)]+)\)|src="([^"]+)\"""")
COMMAND = re.compile(r"^(?:\$ )?(cuvalence (?:.*\\\n)*[^&\n]*)", re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return BLOCK.sub("", TEXTS[page])


def links(page):
    """Each as a path and an anchor."""
    targets = ("".join(found).partition("#") for found in LINK.findall(prose(page)))
    return [((page.parent / path).resolve() if path else page, at) for path, _, at in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return manual.make_demo(tmp_path_factory.mktemp("manual"))


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name_of)
def test_the_examples_print_what_the_page_shows(page, demo, tmp_path):
    shown = examples(TEXTS[page])
    for example, printed in zip(shown, manual.outputs(shown, demo, tmp_path), strict=True):
        assert agree(example.output, printed), (
            f"{example.source}now prints this; if that is right, run docs/remake.py\n{printed}"
        )


def test_every_command_in_the_manual_has_valid_options():
    blocks = [block for text in TEXTS.values() for block in BLOCK.finditer(text)]
    commands = [command for block in blocks for command in COMMAND.findall(block["body"])]
    commands += re.findall(r"\| `(cuvalence [^`]+)` \|", TEXTS[ROOT / "README.md"])
    parsed = set()
    for command in commands:
        arguments = manual.words_of(command)[1:]
        parsed.add(_parser(arguments).parse_args(arguments).command)
    assert parsed == {"predict", "map", "view", "demo", "simulate", "init"}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{name_of(path)}#{anchor}"


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(ROOT.glob("docs/*.md")) <= {path for path, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/pictures/*")) <= {path for page in PAGES for path, _ in links(page)}


def test_examples_are_found_with_their_output():
    text = (
        "```console\n$ cd a\n$ cuvalence b \\\n  c\nd\n\ne\n```\n"
        "```sh\n$ not run\n```\n"
        "```pycon\n>>> for x in y:\n...     x\n1\n```\n"
    )
    found = examples(text)
    assert [(example.source, example.output) for example in found] == [
        ("cd a\n", ""),
        ("cuvalence b \\\n  c\n", "d\n\ne\n"),
        ("for x in y:\n...     x\n", "1\n"),
    ]
    assert [text[slice(*example.span)] for example in found] == ["", "d\n\ne\n", "1\n"]


@pytest.mark.parametrize(
    ("printed", "is_same"),
    [
        ("Cu2O:  -0.00 in 6,001 pixels", True),
        ("Cu2O: +0.04 in 5,964 pixels", False),
        ("Cu2O: +0.01 in 4,964 pixels", False),
        ("Cu3O: +0.01 in 5,964 pixels", False),
        ("Cu2O: +0.01 in 5,964 pixels, 3 refused", False),
        ("", False),
    ],
)
def test_only_rounding_is_forgiven(printed, is_same):
    assert agree("Cu2O: +0.01 in 5,964 pixels", printed) == is_same
