"""Reads QR codes, with another library than the one that makes them."""

from io import BytesIO

import numpy as np
import pygame
import zxingcpp


def read_screenshot(page):
    pixels = pygame.surfarray.array3d(pygame.image.load(BytesIO(page.screenshot())))
    return _read(pixels.swapaxes(0, 1))


def read_rows(rows):
    grey = np.array([[255 * (module == "0") for module in row] for row in rows], np.uint8)
    return _read(np.pad(grey, 4, constant_values=255).repeat(4, 0).repeat(4, 1))


def _read(pixels):
    return [each.text for each in zxingcpp.read_barcodes(np.ascontiguousarray(pixels))]
