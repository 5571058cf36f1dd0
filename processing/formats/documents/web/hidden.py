"""What a page holds, but a browser does not show."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from propaganda_detection.processing.formats.documents.extract import import_extra

_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
# For style sheets that were not saved with the page: the browser's own, and common conventions.
_DEFAULTS = """[hidden]:not([hidden=until-found]), template, dialog:not([open]), [popover], rt, rp,
    [role=tooltip], .sr-only, .visually-hidden, .screen-reader-text, .tooltiptext, .tooltip-text,
    .tooltip-content, p span:is(.hidden, .hide, .d-none):not([class*=inline], [class*=block])
    { display: none }"""
# A pop-up of related stories: links in a row, with none of the sentence's words between them.
_LINK_CARDS = "//p//span[count(a) > 2 and not(text()[normalize-space()]) and not(*[not(self::a)])]"
_ONLY_PRINT = re.compile(r"\s*(?:only\s+)?print\s*", re.IGNORECASE)


def drop_hidden(page: Any) -> None:
    """A hidden part with most of the text stays: a script shows it once the page has loaded."""
    css = import_extra("cssselect2", "html")
    matcher = css.Matcher()
    for selectors, values in _rules(page):
        with suppress(css.SelectorError):
            for selector in css.compile_selector_list(selectors):
                matcher.add_selector(selector, values)
    half, hidden = prose_length(page) / 2, page.xpath(_LINK_CARDS)
    unvisited = list(css.ElementWrapper.from_html_root(page).iter_children())
    while unvisited:
        element = (wrapper := unvisited.pop()).etree_element
        values = [v for _, _, pseudo, own in matcher.match(wrapper) if not pseudo for v in own]
        values += _values(element.get("style", ""))
        last = {name: hides for _, name, hides in sorted(values, key=lambda value: value[0])}
        if any(last.values()) and prose_length(element) <= half:
            hidden.append(element)
        else:
            unvisited += wrapper.iter_children()
    for element in dict.fromkeys(hidden):
        element.drop_tree()


def prose_length(element: Any) -> int:
    """The characters that are neither code nor links."""
    texts = element.xpath(".//text()[not(ancestor::a or parent::script or parent::style)]")
    return sum(len(text.strip()) for text in texts)


def _rules(page: Any) -> Iterator[tuple[Any, list[tuple[bool, str, bool]]]]:
    tinycss2 = import_extra("tinycss2", "html")
    sheets = [(_DEFAULTS, "")] + [
        (sheet.text or "", sheet.get("media", ""))
        for sheet in page.xpath("//style[not(ancestor::noscript)]")
    ]

    def visit(source: Any, media: str) -> Iterator[tuple[Any, list[tuple[bool, str, bool]]]]:
        if _ONLY_PRINT.fullmatch(media):
            return
        is_conditional = media.strip().lower() not in ("", "all", "screen")
        for rule in tinycss2.parse_stylesheet(source, skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                # What only some screens hide, others show.
                if own := [v for v in _values(rule.content) if not (is_conditional and v[2])]:
                    yield rule.prelude, own
            elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
                yield from visit(
                    rule.content, media * is_conditional + tinycss2.serialize(rule.prelude)
                )

    for source, media in sheets:
        with suppress(RecursionError):
            yield from visit(source, media)


def _values(declarations: Any) -> list[tuple[bool, str, bool]]:
    """For each declaration on showing: whether it is important, its name, and whether it hides."""
    if not declarations:
        return []
    tinycss2 = import_extra("tinycss2", "html")
    return [
        (own.important, name, tinycss2.serialize(own.value).strip().lower() in _HIDING[name])
        for own in tinycss2.parse_blocks_contents(declarations)
        if own.type == "declaration" and (name := own.lower_name) in _HIDING
    ]
