//go:build nodlopen || !linux || !(amd64 || arm64 || loong64 || ppc64le || riscv64)

package dl

import (
	"errors"
	"fmt"
)

// Supported reports whether this build can load libraries.
const Supported = false

func open(string) (Library, error) {
	return Library{}, fmt.Errorf("a static build loads no libraries: %w", errors.ErrUnsupported)
}

// Func finds nothing, since no library is ever loaded.
func (Library) Func(string) Func { return 0 }

// Call is never reached, since no function is ever found.
func (Func) Call(...uintptr) uintptr { panic("dl: call in a static build") }
