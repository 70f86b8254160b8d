package parallel

import "sync"

// Once is [sync.OnceValue] as a field: its zero value is ready, and it allocates nothing.
type Once[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value. The first call gets it from compute.
func (o *Once[V]) Get(compute func() V) V {
	o.once.Do(func() { o.value = compute() })
	return o.value
}

// Memo works out the value of each key once, however many goroutines ask for it. Those that ask for other keys do
// not wait meanwhile. The zero value is empty.
type Memo[K comparable, V any] struct {
	slots sync.Map // of K to *Once[V]
}

// At returns where the value of a key is kept.
func (m *Memo[K, V]) At(key K) *Once[V] {
	known, ok := m.slots.Load(key)
	if !ok {
		known, _ = m.slots.LoadOrStore(key, new(Once[V]))
	}
	return known.(*Once[V])
}

// Get returns the value of a key. The first call for that key gets it from compute.
func (m *Memo[K, V]) Get(key K, compute func() V) V { return m.At(key).Get(compute) }
