package source

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// rustHome knows the standard library, which rustc calls /rustc/COMMIT, the crates that it uses, and cargo's downloads.
func (s *Finder) rustHome(path string) home {
	if rest, ok := strings.CutPrefix(path, "/rustc/"); ok {
		commit, file, _ := strings.Cut(rest, "/")
		h := home{public: true, remedy: fmt.Sprintf("the source of Rust's library is not on this machine; "+
			"run rustup component add rust-src for the toolchain whose rustc -V shows %.9s", commit)}
		if root := s.rustRoots.Get(commit, func() string { return rustSysroot(commit) }); root != "" {
			h.places = []place{{filepath.Join(root, "lib/rustlib/src/rust", file), released}}
		}
		return h
	}
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), inHome(".cargo"))
	h := home{remedy: "the source of some crates is not on this machine; run cargo check in the project"}
	if _, checkout, ok := strings.Cut(path, "/git/checkouts/"); ok {
		h.places = []place{{filepath.Join(cargo, "git/checkouts", checkout), released}}
		return h
	}
	index := cratesIO[0]
	file, ok := strings.CutPrefix(path, "/rust/deps/")
	if ok {
		h.remedy = "" // the project need not use what the library does
	} else if _, rest, ok := strings.Cut(path, "/registry/src/"); ok {
		index, file, _ = strings.Cut(rest, "/")
	} else {
		return home{}
	}
	registries, _ := os.ReadDir(filepath.Join(cargo, "registry/src"))
	for _, registry := range registries {
		// Another registry may have another crate of the same name.
		if name := registry.Name(); name == index || isCratesIO(name) && isCratesIO(index) {
			h.places = append(h.places, place{filepath.Join(cargo, "registry/src", name, file), released})
		}
	}
	return h
}

// cratesIO holds the starts of the names that cargo has given to that registry's directory.
var cratesIO = [...]string{"index.crates.io-", "github.com-1ecc6299db9ec823"}

func isCratesIO(index string) bool {
	return strings.HasPrefix(index, cratesIO[0]) || index == cratesIO[1]
}

// rustSysroot returns an installed toolchain of a commit that has the library's source, or "". Every one of the
// library's crates names the commit, so it reads the smallest, and runs nothing.
func rustSysroot(commit string) string {
	roots := glob(cmp.Or(os.Getenv("RUSTUP_HOME"), inHome(".rustup")), "toolchains/*")
	for _, root := range append(roots, installedUnder("rustc")) {
		if !exists(filepath.Join(root, "lib/rustlib/src/rust")) {
			continue
		}
		for _, path := range glob(root, "lib/rustlib/*/lib/libpanic_abort-*.rlib") {
			if crate, _, _ := readAll(path); bytes.Contains(crate, []byte("/rustc/"+commit+"/")) {
				return root
			}
		}
	}
	return ""
}

// installedUnder returns the directory whose bin has a program that is on the PATH, or "".
func installedUnder(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	path, _ = filepath.EvalSymlinks(path)
	return filepath.Dir(filepath.Dir(path))
}
