"""A little of everything, so that samples spread over the whole interpreter."""
import ast, collections, dataclasses, decimal, difflib, fractions, heapq, io, itertools, json, math
import pathlib, pickle, pprint, random, re, statistics, struct, textwrap, time, tokenize, zlib

SOURCE = pathlib.Path(textwrap.__file__).read_text()


@dataclasses.dataclass(order=True)
class Point:
    x: float
    y: float


def work(rng):
    words = re.findall(r"\w+", SOURCE)
    counts = collections.Counter(w.lower() for w in words)
    json.loads(json.dumps({"counts": counts, "floats": [rng.random() for _ in range(500)]}))
    compile(ast.unparse(ast.parse(SOURCE)), "source", "exec")
    list(tokenize.generate_tokens(io.StringIO(SOURCE[:4000]).readline))
    points = sorted(Point(rng.gauss(0, 1), rng.random()) for _ in range(400))
    pickle.loads(pickle.dumps(points))
    heapq.nsmallest(20, (math.hypot(p.x, p.y) for p in points))
    statistics.pstdev(p.x for p in points)
    sum(fractions.Fraction(1, n) for n in range(1, 120)) + int(decimal.Decimal(2).sqrt()) + pow(3, 4000) % 1009
    difflib.SequenceMatcher(None, words[:300], words[40:340]).ratio()
    zlib.compress(b"".join(struct.pack("<hI", a, b) for a, b in itertools.product(range(30), repeat=2)))
    pprint.pformat(dict(counts.most_common(60))) + f"{set(words) & set(dir(str))!r:>40}" + textwrap.fill(SOURCE[:2000])


rng, end = random.Random(1), time.process_time() + 8
while time.process_time() < end:
    work(rng)
