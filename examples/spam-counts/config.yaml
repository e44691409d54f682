# A spam filter that is known only by its four synthetic counts, so it needs no file.
title: Spam filter (synthetic)
domain: spam_filter
classes: [ham, spam]
positive: spam
predictions:
  - name: filter
    counts: {tp: 340, fp: 6, fn: 60, tn: 1594}
gates:
  - {metric: precision, min: 0.95, use: bound}
