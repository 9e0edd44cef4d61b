"""What PDFium does not tell of a file, read from its dictionaries and streams with qpdf."""

import io
from collections.abc import Iterator
from contextlib import suppress

import pikepdf

from docparse.readers.pdf.damage import ImageCheck, Streams, find_damage

FAULTS = (
    pikepdf.PdfError,
    pikepdf.DataDecodingError,
    pikepdf.PasswordError,
    AttributeError,
    IndexError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
)
"""What reading an object of the wrong type raises. This is only a second source, so such an object says nothing."""


class Dictionaries:
    def __init__(self, data: bytes, password: str) -> None:
        self._file = pikepdf.new()
        with suppress(*FAULTS):
            self._file = pikepdf.open(io.BytesIO(data), password=password, inherit_page_attributes=False)
        self.is_portfolio = "/Collection" in self._file.Root
        self.has_layers = "/OCProperties" in self._file.Root and self._may_hide_layers()

    def close(self) -> None:
        self._file.close()

    def fonts(self, number: int) -> Iterator[pikepdf.Object]:
        """Those of a page and its forms."""
        yield from _fonts(self._file.pages[number - 1].resources, set())

    def damage(self, number: int, is_sound: ImageCheck, sound: Streams) -> str | None:
        with suppress(*FAULTS):
            page = self._file.pages[number - 1]
            return find_damage(_items(page.obj, "/Contents"), page.resources, is_sound, sound, set())
        return None

    def annotations_switched_off(self, number: int) -> set[int]:
        """By their places in the page's list. PDFium heeds layers in a page's content, but not here."""
        with suppress(*FAULTS):
            annotations = _items(self._file.pages[number - 1].obj, "/Annots") if self.has_layers else []
            layers = ((index, each.get("/OC")) for index, each in enumerate(annotations) if each is not None)
            return {index for index, layer in layers if layer is not None and not self._is_on(layer)}
        return set()

    def _is_on(self, layer: pikepdf.Object) -> bool:
        """For a layer, a membership dictionary, or an expression in one."""
        if isinstance(layer, pikepdf.Array):
            operator, *operands = layer.as_list()
            states = [self._is_on(operand) for operand in operands]
            return {"/Not": not states[0], "/Or": any(states)}.get(str(operator), all(states))
        if "/VE" in layer:
            return self._is_on(layer.VE)
        if members := _items(layer, "/OCGs"):
            states = [self._is_on(each) for each in members]
            policies = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
            return policies.get(str(layer.get("/P")), any(states))
        with suppress(AttributeError):
            return bool(layer.Usage.View.ViewState != "/OFF")
        settings = self._file.Root.OCProperties.D
        on, off = (layer.objgen in {each.objgen for each in _items(settings, key)} for key in ("/ON", "/OFF"))
        return not off and (on or settings.get("/BaseState") != "/OFF")

    def _may_hide_layers(self) -> bool:
        with suppress(*FAULTS):
            layers = self._file.Root.OCProperties
            settings = _items(layers, "/D") + _items(layers, "/Configs")
            if not any(_items(each, "/OFF") or each.get("/BaseState") == "/OFF" for each in settings):
                return not all(map(self._is_on, _items(layers, "/OCGs")))
        return True


def _items(dictionary: pikepdf.Object, key: str) -> list[pikepdf.Object]:
    """Many entries may be an array, one item, or missing."""
    value = dictionary.get(key, pikepdf.Array())
    return list(value) if isinstance(value, pikepdf.Array) else [value]


def _fonts(resources: pikepdf.Object, seen: set[tuple[int, int]]) -> Iterator[pikepdf.Object]:
    yield from (font for _, font in resources.get("/Font", pikepdf.Dictionary()).items() if font is not None)
    for _, form in resources.get("/XObject", pikepdf.Dictionary()).items():
        if form is not None and form.objgen not in seen and "/Resources" in form:
            seen.add(form.objgen)
            yield from _fonts(form.Resources, seen)
