"""Longer recordings made from short ones, without encoding them again."""

import av


def looped(source, target, times):
    with av.open(target, "w") as output:
        stream, offset = None, 0
        for _ in range(times):
            with av.open(source) as file:
                stream = stream or output.add_stream_from_template(file.streams.video[0])
                end = 0
                for packet in file.demux(video=0):
                    if packet.size:
                        end = max(end, packet.pts + packet.duration)
                        packet.pts, packet.dts, packet.stream = (
                            packet.pts + offset,
                            packet.dts + offset,
                            stream,
                        )
                        output.mux(packet)
                offset += end
    return target
