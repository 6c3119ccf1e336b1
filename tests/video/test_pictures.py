from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from wherewhat.video import from_jpeg, jpeg, open_video, planes_from_rgb, rgb_from_planes

LOSSLESS = {"codec": "ffv1"}


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def first_frame(path):
    return next(open_video(path).read())


def turned(degrees, mirrored=False):
    def alter(rgb):
        return np.rot90(rgb[:, ::-1] if mirrored else rgb, -degrees // 90).copy()

    return {"alter": alter, "prepare": lambda stream: stream.set_display_rotation(degrees, hflip=mirrored)}


def wide_pixels(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("plain.mp4", {}),
        ("turned_90.mp4", turned(90)),
        ("turned_180.mp4", turned(180)),
        ("turned_270.mp4", turned(270)),
        ("mirrored.mp4", turned(0, mirrored=True)),
        ("mirrored_90.mp4", turned(90, mirrored=True)),
        ("wide.mp4", {"alter": lambda rgb: cv2.resize(rgb, (64, 96)), "prepare": wide_pixels}),
        ("full_range.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("ten_bit.mkv", {**LOSSLESS, "pix_fmt": "yuv420p10le"}),
        ("rgb.mkv", {**LOSSLESS, "pix_fmt": "bgr0"}),
        ("packed.avi", {"codec": "rawvideo", "pix_fmt": "yuyv422"}),
    ],
)
def test_pictures_come_as_displayed(films, name, settings):
    frame, truth = first_frame(films.write(name, [37], **settings)), films.picture(37)
    assert difference(frame.rgb(), truth) < 4
    assert difference(frame.planes((64, 48)), planes_from_rgb(truth, (64, 48))) < 2.5
    assert difference(frame.crop([8, 10, 48, 90], 80), truth[10:90, 8:48]) < 6
    assert frame.crop([8, 10, 48, 90], 20).shape == (20, 10, 3)


def test_planes_are_contiguous_and_full_range(films):
    planes = first_frame(films.write("a.mkv", [1], **LOSSLESS)).planes((42, 32))
    assert (planes.shape, planes.dtype, planes.flags.c_contiguous) == ((3, 32, 42), np.uint8, True)
    assert (planes[:, 2, 2].tolist(), planes[:, 2, 10].tolist()) == ([255, 128, 128], [0, 128, 128])


@pytest.mark.parametrize("factor", [2, 3, 4, 5, 8])
@pytest.mark.parametrize(("width", "height"), [(320, 240), (321, 241)])
def test_shrinking_averages(factor, width, height):
    noise = np.random.default_rng(0).integers(0, 256, (height, width, 1), np.uint8).repeat(3, 2)
    assert planes_from_rgb(noise, (width // factor, height // factor))[0].std() < 1.1 * noise.std() / factor


def test_bt709_colours_are_converted(films):
    path, truth = films.folder / "a.mkv", films.picture(3)
    with av.open(path, "w") as file:
        stream = file.add_stream("ffv1", 25, width=128, height=96, pix_fmt="yuv444p")
        stream.codec_context.colorspace, stream.codec_context.color_range = 1, 1
        frame = av.VideoFrame.from_ndarray(truth, "rgb24")
        frame = frame.reformat(format="yuv444p", dst_colorspace="ITU709", dst_color_range="MPEG")
        file.mux([*stream.encode(frame), *stream.encode()])
    np.testing.assert_allclose(first_frame(path).rgb()[80, 16], truth[80, 16], atol=3)
    np.testing.assert_allclose(first_frame(path).bgr()[80, 16, ::-1], truth[80, 16], atol=3)


def test_a_crop_outside_the_picture_keeps_a_pixel(films):
    frame = first_frame(films.write("a.mp4", [0]))
    assert frame.crop([-20, 80.5, 10.2, 500], 64).shape == (16, 11, 3)
    assert frame.crop([300, 300, 310, 310], 64).shape == (1, 1, 3)


def test_interlaced_pictures_have_no_combing(films):
    def woven(rgb):
        rgb[1::2] = films.picture(0)[1::2]
        return rgb

    path = films.write("a.mts", [127] * 3, alter=woven, options={"flags": "+ildct+ilme"}, layout="mpegts")
    assert first_frame(path).planes((128, 96))[0, :20, :100].min() > 240


def test_a_change_of_size_keeps_the_coordinates(films):
    first = films.write("a.ts", range(20))
    second = films.write("b.ts", range(20, 40), alter=lambda rgb: rgb.repeat(2, 0).repeat(2, 1))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    reading = open_video(first).read()
    last = list(reading)[-1]
    assert difference(last.rgb(), films.picture(39)) < 4
    assert difference(last.crop([0, 48, 64, 96], 64), films.picture(39)[48:, :64]) < 4
    assert "The size changes to 256x192 by frame 20." in reading.notes


def test_twelve_bits_in_sixteen_fill_the_range(films):
    def deep(rgb):
        return rgb[..., 1].astype(np.uint16) * 16

    video = films.write("a.mkv", range(4), alter=deep, pix_fmt="gray16le", **LOSSLESS)
    for path in (video, films.images([f"{n}.tif" for n in range(4)], deep)):
        assert difference(first_frame(path).rgb()[..., 0], films.picture(0)[..., 1]) < 1


def test_a_narrow_band_gets_one_stretch_for_the_whole_file(films):
    path = films.write(
        "a.mkv", range(4), alter=lambda rgb: rgb[..., 1] + np.uint16(7000), pix_fmt="gray16le", **LOSSLESS
    )
    whole = [frame.rgb() for frame in open_video(path).read()]
    assert np.ptp(whole[1]) > 150
    assert whole[0][90, 100, 0] == whole[1][90, 100, 0]
    assert np.array_equal(next(open_video(path, frames=slice(1)).read()).rgb(), whole[0])


def test_planes_and_jpeg_round_trip(films):
    rgb = films.picture(5)
    assert difference(rgb_from_planes(planes_from_rgb(rgb, (128, 96))), rgb) < 1
    assert difference(from_jpeg(jpeg(rgb)), rgb) < 3
