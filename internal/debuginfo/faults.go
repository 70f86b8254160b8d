package debuginfo

import (
	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/parallel"
)

// result is what a read gave. With an error, the value is as much as could be read.
type result[T any] struct {
	value T
	err   error
}

// readOnce has its own guard, so that a file that is cut short leaves an error behind for later callers too.
func readOnce[T any](once *parallel.Once[result[T]], read func() (T, error)) (T, error) {
	r := once.Get(func() (r result[T]) {
		r.err = mapped.Guard(func() (err error) {
			r.value, err = read()
			return err
		})
		return r
	})
	return r.value, r.err
}

// tryOnce is readOnce for work that cannot fail, except by its file being cut short. The value is then zero.
func tryOnce[T any](once *parallel.Once[T], read func() T) T {
	return once.Get(func() (value T) {
		mapped.Try(func() { value = read() })
		return value
	})
}

// firstError keeps the first fault of a job that carries on past damage.
type firstError struct{ err error }

func (f *firstError) note(err error) {
	if f.err == nil {
		f.err = err
	}
}
