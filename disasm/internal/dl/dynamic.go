//go:build !nodlopen && linux && (amd64 || arm64 || loong64 || ppc64le || riscv64)

package dl

import "github.com/ebitengine/purego"

// Supported reports whether this build can load libraries.
const Supported = true

func open(path string) (Library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	return Library{handle}, err
}

// Func returns the named function, or zero if the library has none.
func (lib Library) Func(name string) Func {
	addr, _ := purego.Dlsym(lib.handle, name)
	return Func(addr)
}

// Call calls the function. Convert pointers to uintptr in the call itself, which keeps them alive and in place.
//
//go:uintptrescapes
func (fn Func) Call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(fn), args...)
	return result
}
