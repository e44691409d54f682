"""The COCO API's twelve figures. Prints mAP last, with the seconds of the evaluation alone."""

import sys
import time

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

truth = COCO(sys.argv[1])
found = truth.loadRes(sys.argv[2])
start = time.perf_counter()
evaluation = COCOeval(truth, found, "bbox")
evaluation.evaluate()
evaluation.accumulate()
evaluation.summarize()
print(evaluation.stats[0], time.perf_counter() - start)
