package perf

// A queue is a binary heap, with the earliest moment first. container/heap would allocate for each entry, and
// call through an interface for each comparison.
type queue[T any] []entry[T]

type entry[T any] struct {
	moment
	value T
}

// due reports whether there is an entry at a time or before it.
func (q queue[T]) due(time uint64) bool { return len(q) > 0 && q[0].time <= time }

func (q *queue[T]) push(when moment, value T) {
	*q = append(*q, entry[T]{when, value})
	heap := *q
	for i := len(heap) - 1; i > 0 && heap[i].before(heap[(i-1)/2].moment); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
}

func (q *queue[T]) pop() entry[T] {
	heap, last := *q, len(*q)-1
	first := heap[0]
	heap[0], heap[last] = heap[last], entry[T]{}
	*q = heap[:last]
	q.sink()
	return first
}

// sink restores the order after the first entry has become later.
func (q queue[T]) sink() {
	for i, child := 0, 1; child < len(q); i, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].before(q[child].moment) {
			child++
		}
		if !q[child].before(q[i].moment) {
			return
		}
		q[i], q[child] = q[child], q[i]
	}
}
