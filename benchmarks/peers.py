"""What our times are set beside. All run on one thread, which is their least CPU time.

The quick ones are timed as processes: `python -m benchmarks.peers NAME VIDEO`.
"""

import sys
import time
from itertools import islice


def pictures(video):
    import cv2

    cv2.setNumThreads(1)
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (read := capture.read())[0]:
        yield read[1]


def mog2(video):
    import cv2

    subtractor = cv2.createBackgroundSubtractorMOG2()
    for picture in pictures(video):
        subtractor.apply(picture)


def decode(video):
    import av

    with av.open(video) as file:
        file.streams.video[0].codec_context.thread_count = 1
        for _ in file.decode(video=0):
            pass


def dlib_hog():
    """Its own detector of five filters, which is for faces. One for other objects takes as long."""
    import dlib

    return dlib.get_frontal_face_detector()


def yolo(width, height):
    """At a longer side of 640, as it is usually run. Its boxes are neither decoded nor suppressed."""
    import cv2
    import onnxruntime

    from benchmarks.yolo import yolo11n

    size = [32 * -(-20 * side // max(width, height)) for side in (width, height)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(yolo11n(*size), options, ["CPUExecutionProvider"])
    return lambda picture: session.run(None, {"picture": cv2.dnn.blobFromImage(picture, 1 / 255, size)})


def seconds_a_frame(detector, video, frames=20):
    """CPU time of a slow peer with OpenCV's decoding, once it has started up."""
    source = pictures(video)
    detector(next(source))
    start = time.process_time()
    for picture in islice(source, frames):
        detector(picture)
    return (time.process_time() - start) / frames


if __name__ == "__main__":
    {"mog2": mog2, "decode": decode}[sys.argv[1]](sys.argv[2])
