package debuginfo

import (
	"sync"

	"github.com/hotasm/hotasm/internal/mapped"
)

// lazy is a result that is worked out once. With an error, the value is as much as could be read.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

// get has its own guard, so that a file that is cut short leaves an error behind for later callers too.
func (l *lazy[T]) get(read func() (T, error)) (T, error) {
	l.once.Do(func() {
		l.err = mapped.Guard(func() (err error) {
			l.value, err = read()
			return err
		})
	})
	return l.value, l.err
}

// memo is a map whose values are made on first need.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// get returns the value for a key. It holds the lock while it calls create, which must therefore be quick.
func (m *memo[K, V]) get(key K, create func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = make(map[K]V)
		}
		v = create()
		m.values[key] = v
	}
	return v
}

// find returns the value for a key if it has been made.
func (m *memo[K, V]) find(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	v, ok := m.values[key]
	return v, ok
}

// firstError keeps the first fault of a job that carries on past damage.
type firstError struct{ err error }

func (f *firstError) note(err error) {
	if f.err == nil {
		f.err = err
	}
}

func newLazy[T any]() *lazy[T] { return new(lazy[T]) }

// set gives the result to a lazy that has not been used.
func (l *lazy[T]) set(value T) { l.once.Do(func() { l.value = value }) }

// must is get for work that cannot fail, except by its file being cut short. The value is then zero.
func (l *lazy[T]) must(read func() T) T {
	value, _ := l.get(func() (T, error) { return read(), nil })
	return value
}
