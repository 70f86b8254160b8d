package parallel

import "sync"

// Memo works out the value of each key once, however many goroutines ask for it. Those that ask for other keys do
// not wait meanwhile. The zero value is empty.
type Memo[K comparable, V any] struct {
	slots sync.Map // of K to *slot[V]
}

type slot[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value of a key. The first call for that key gets it from compute.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	known, ok := m.slots.Load(key)
	if !ok {
		known, _ = m.slots.LoadOrStore(key, new(slot[V]))
	}
	s := known.(*slot[V])
	s.once.Do(func() { s.value = compute() })
	return s.value
}
