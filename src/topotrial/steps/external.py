"""Predictions that were made elsewhere, matched to a dataset's test images."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from topotrial.data.faults import Faults
from topotrial.data.labels import find_style, to_ids
from topotrial.data.pairing import pair_files
from topotrial.data.prepared import Prepared
from topotrial.data.reading import Page, read_images
from topotrial.errors import UserError
from topotrial.study.datasets import image_files
from topotrial.study.plan import External


def read_predictions(
    external: External, data: Prepared, indices: Sequence[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """The predicted objects of each image, found by its name. A shared prefix or suffix is allowed."""
    faults = Faults()
    pages: dict[Path, Page] = {}
    for file in image_files(external.path):
        with faults.collect():
            pages |= {Path("predicted", page.name + file.suffix): page for page in read_images(file)}
    items = {Path(f"{item.name}.true"): index for index, item in enumerate(data.items)}
    paired = {items[pair.image]: pages[pair.label] for pair in pair_files(list(items), list(pages)).pairs}
    for index in indices:
        item = data.items[index]
        if index not in paired:
            faults.append(f"{item.name}: it has no prediction. Add {item.name}.png.")
        elif paired[index].shape != item.shape:
            faults.append(f"{paired[index]}: it is not {item.shape[1]} × {item.shape[0]}, as its image is.")
    faults.check(f"The predictions in {external.path} cannot be scored until these are fixed:")
    try:
        named = ((page.name, page.labels()) for page in paired.values())
        style = find_style(named, data.kind, external.encoding, external.boundary)
    except UserError as error:
        raise UserError(
            f"The predictions in {external.path} (settings go beside 'predictions'): {error}"
        ) from None
    return ((index, to_ids(paired[index].labels(), style)) for index in indices)
