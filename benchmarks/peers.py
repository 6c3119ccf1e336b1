"""What our times are set beside, each as a process: `python -m benchmarks.peers NAME VIDEO`."""

import sys


def mog2(video):
    """OpenCV's decoding and MOG2, on one thread, which is its least CPU time."""
    import cv2

    cv2.setNumThreads(1)
    capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    subtractor = cv2.createBackgroundSubtractorMOG2()
    while (read := capture.read())[0]:
        subtractor.apply(read[1])


def decode(video):
    import av

    with av.open(video) as file:
        file.streams.video[0].thread_count = 1
        for _ in file.decode(video=0):
            pass


if __name__ == "__main__":
    {"mog2": mog2, "decode": decode}[sys.argv[1]](sys.argv[2])
