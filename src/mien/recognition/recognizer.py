"""The recogniser, as programs call it."""

import math
import os
import time as clock
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mien.errors import InputError, MienError
from mien.faces import Detector
from mien.faces.landmarks import faces_in_boxes
from mien.faces.tracking import Tracker
from mien.files.output import StrPath
from mien.jobs import batches, ordered_map, thread_count
from mien.measurements import Measurement
from mien.measurements.expression import FaceModel
from mien.media import is_image, is_open_file, is_video, name_of
from mien.media.images import ImageLike, is_one_picture, read_grey
from mien.methods.opening import open_model
from mien.recognition.files import FileReader
from mien.recognition.inputs import Boxes, ReadOptions, checked_boxes, list_inputs
from mien.recognition.pipeline import Found, Pipeline
from mien.recognition.record import Record
from mien.recognition.rest import read_rest
from mien.recognition.results import Faces, Moment, Recognition
from mien.recognition.smoothing import Smoother

_PICTURES_A_TASK = 32


class Recognizer:
    """Finds faces, and measures their expression, actions and pose. It serves many threads.

    Parameters
    ----------
    model
        A model or its file. By default, the bundled network.
    detector
        "builtin", "viola-jones" or "yunet". By default, the one that the model was trained with.
    min_face
        The smallest face to look for, in pixels. The default grows with the picture.
    yunet_file
        YuNet's weights. Without it they are downloaded, once, if that detector is chosen.
    rest
        One or more photos or clips of one person at rest. Every face's label and probabilities
        are then judged against that face, so use this recogniser for that person alone.
    measurements
        Any of your own, whose columns are added to the records.

    Examples
    --------
    >>> recognizer = mien.Recognizer()
    >>> recognizer.classes[:2]
    ('neutral', 'happiness')
    """

    def __init__(
        self,
        model: FaceModel | StrPath | None = None,
        *,
        detector: str | None = None,
        min_face: int | None = None,
        yunet_file: StrPath | None = None,
        rest: ImageLike | Iterable[ImageLike] | None = None,
        measurements: Sequence[Measurement] = (),
    ) -> None:
        self.model = open_model(model)
        self.detector = Detector.named(detector or self.model.detector, min_face, yunet_file)
        self.classes = tuple(self.model.classes)
        own_rest = None if rest is None else read_rest(Pipeline(self.detector, self.model), rest)
        self.pipeline = Pipeline(self.detector, self.model, own_rest, measurements)

    def predict(
        self,
        image: ImageLike,
        cropped: bool = False,
        *,
        boxes: Boxes | None = None,
        name: str = "",
    ) -> Faces:
        """Find and measure the faces in one picture.

        Parameters
        ----------
        image
            A path, an open binary file, a file's bytes, a PIL image, or a grey, RGB or RGBA array.
        cropped
            Whether the picture is already cropped to one face.
        boxes
            (x, y, width, height) of faces that were found elsewhere. No search is made.
        name
            What records and errors call the picture.

        Returns
        -------
        The faces, largest first, or in the order of the `boxes`.

        Raises
        ------
        InputError
            If the picture cannot be read.

        Examples
        --------
        >>> recognizer = mien.Recognizer()
        >>> recognizer.predict("photo.jpg")[0].label
        'happiness'
        >>> recognizer.predict("photo.jpg", boxes=[(170, 60, 110, 110)])[0].box
        Box(x=170, y=60, width=110, height=110)
        """
        name = name or name_of(image)
        picture = _read_picture(image, name)
        if boxes is None:
            faces = self.detector.find(picture, cropped)
        elif cropped:
            raise MienError("A cropped picture is one face, so give either boxes or cropped.")
        else:
            faces = faces_in_boxes([(picture, box) for box in checked_boxes(boxes, picture.shape)])
        return self.pipeline.measure([Found(name, faces)])[0]

    def predict_batch(
        self,
        images: Iterable[ImageLike] | np.ndarray,
        cropped: bool = False,
        *,
        jobs: int | None = None,
    ) -> list[Faces]:
        """Find and measure the faces in many pictures, in batches and on every core.

        Parameters
        ----------
        images
            A list of anything that `predict` takes, or an (n, h, w) or (n, h, w, 3) array.
        cropped
            Whether each picture is already cropped to one face.
        jobs
            The number of threads. By default, one for each core.

        Returns
        -------
        What `predict` gives for each picture.

        Raises
        ------
        InputError
            If a picture cannot be read. The message gives its name, or its place in the batch.

        Examples
        --------
        >>> results = mien.Recognizer().predict_batch(["photo.jpg", np.zeros((90, 120))])
        >>> [len(faces) for faces in results]
        [1, 0]
        """
        if is_one_picture(images):
            raise MienError("predict_batch takes several pictures: for one, use predict.")

        def run(batch: list[tuple[int, str, ImageLike]]) -> list[Faces]:
            pictures = (
                (name, _read_picture(image, name or f"Picture {index}"))
                for index, name, image in batch
            )
            return list(self.pipeline.run(pictures, cropped))

        size = _PICTURES_A_TASK
        if isinstance(images, Sized):
            size = min(size, math.ceil(len(images) / thread_count(jobs)))
        results = ordered_map(run, batches(_kept(images), size), jobs)
        return [faces for batch in results for faces in batch]

    def predict_video(
        self,
        path: StrPath | BinaryIO,
        *,
        fps: float | None = None,
        start: float = 0,
        end: float | None = None,
        cropped: bool = False,
        jobs: int | None = None,
    ) -> Iterator[Record]:
        """Follow and measure the faces in a video.

        Parameters
        ----------
        path
            The video's file, by name or open.
        fps
            How many frames to take in each second. By default, all.
        start, end
            Where to begin and stop, in seconds.
        cropped
            Whether each frame is already cropped to one face.
        jobs
            The number of threads. By default, one for each core.

        Returns
        -------
        The records, lazily. Those of a damaged video end with an error record.

        Examples
        --------
        >>> records = mien.Recognizer().predict_video("interviews/first.mp4", fps=2)
        >>> [(record["time"], record["label"]) for record in records][:2]
        [(0.0, 'happiness'), (0.52, 'happiness')]
        """
        # Imported here, since photos need not wait for FFmpeg to load.
        from mien.recognition.videos import VideoReader

        if not (isinstance(path, str | os.PathLike) or is_open_file(path)):
            raise MienError(
                f"predict_video takes a video file, not {type(path).__name__}: for a camera or "
                "for frames in memory, feed each frame to recognizer.stream()."
            )
        options = ReadOptions(cropped, fps, start, end)
        passages = VideoReader(self.pipeline, name_of(path), path, options).passages(jobs)
        return (record for passage in passages for record in passage.records)

    def predict_files(
        self,
        paths: Iterable[StrPath] | StrPath,
        *,
        fps: float | None = None,
        start: float = 0,
        end: float | None = None,
        cropped: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[Record]:
        """Measure the faces in pictures, videos and folders of both.

        Parameters
        ----------
        paths
            One name or several.
        fps, start, end, cropped
            As for `predict_video`.
        jobs
            The number of cores. Many files go to worker processes, and few to threads.
        scheduler
            The address of a Dask cluster to run on.

        Returns
        -------
        The records, lazily and in order. A file that cannot be read gives an error record.

        Examples
        --------
        >>> [record["status"] for record in mien.Recognizer().predict_files(["photos/", "no.jpg"])]
        ['ok', 'error']
        """
        reader = FileReader(self.pipeline, ReadOptions(cropped, fps, start, end))
        by_file = reader.read(list_inputs(paths), jobs, scheduler)
        return (record for file in by_file for passage in file for record in passage.records)

    def stream(self, name: str = "", cropped: bool = False, *, smoothing: float = 0) -> "Stream":
        """Start following faces through frames that come one at a time, as from a camera.

        Parameters
        ----------
        name
            What records call the source.
        cropped
            Whether each frame is already cropped to one face.
        smoothing
            Average each person's probabilities over this many past seconds, to steady the label.
            A class that leads the present label by under 0.15 is made to tie with it.

        Returns
        -------
        A stream to feed the frames to.

        Examples
        --------
        >>> mien.Recognizer().stream("camera").feed("photo.jpg")[0].person
        0
        """
        return Stream(self.pipeline, name, cropped, smoothing)


class Stream:
    """Takes the frames of one source in order, and gives each face its `person`.

    Parameters
    ----------
    pipeline, name, cropped, smoothing
        As `Recognizer.stream` gives them.

    Examples
    --------
    >>> stream = mien.Recognizer().stream()
    >>> [stream.feed("photo.jpg", time)[0].person for time in (0.0, 0.1)]
    [0, 0]
    """

    def __init__(self, pipeline: Pipeline, name: str, cropped: bool, smoothing: float = 0) -> None:
        self._pipeline, self._name, self._smoother = pipeline, name, Smoother(smoothing)
        self._tracker = Tracker(pipeline.detector, cropped)
        self._frames, self._started = 0, clock.monotonic()

    def feed(self, frame: ImageLike, time: float | None = None) -> Faces:
        """Measure the faces in the next frame.

        Parameters
        ----------
        frame
            Anything that `Recognizer.predict` takes.
        time
            In seconds. By default, the time since the stream was made, which is right only for a
            live source.

        Returns
        -------
        The faces, by person.

        Examples
        --------
        >>> mien.Recognizer().stream().feed("photo.jpg", 2.5).to_records()[0]["time"]
        2.5
        """
        moment = Moment(self._frames, clock.monotonic() - self._started if time is None else time)
        if time is None:  # The frames may come faster than they were filmed.
            self._tracker.search_next_if_empty()
        people = self._tracker.update(read_grey(frame), moment.time)
        self._frames += 1
        (faces,) = self._pipeline.measure(
            [Found(self._name, [*people.values()], [*people], moment)]
        )
        steady = self._smoother.smooth(moment.time, {face.person: face.values for face in faces})
        return Faces(tuple(map(Recognition, steady, people)), faces.schema, faces.file, moment)


def _kept(images: Iterable[ImageLike]) -> Iterator[tuple[int, str, ImageLike]]:
    """Each picture's place and name, and a form of it that lasts until its turn comes."""
    is_stored = isinstance(images, list | tuple | np.ndarray)
    for index, image in enumerate(images):
        name = name_of(image)
        # An iterator may fill one object or file again and again, as a camera does.
        if not is_stored and isinstance(image, str | os.PathLike) and is_image(name):
            with suppress(OSError):  # It is reported in its turn.
                image = Path(image).read_bytes()
        elif not (is_stored or isinstance(image, bytes)):
            image = _read_picture(image, name or f"Picture {index}").copy()
        yield index, name, image


def _read_picture(image: ImageLike, name: str) -> np.ndarray:
    if is_video(name_of(image)):
        raise InputError(f"{name_of(image)}: this is a video, so use predict_video.")
    return read_grey(image, name)
