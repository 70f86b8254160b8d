package kernel

import (
	"errors"
	"fmt"
	"strings"
)

// explain says why there is no code for something and what would supply it. noMemory and noNames may be nil.
func (k *Kernel) explain(what string, noFile, noMemory, noNames error, flag string) error {
	err := fmt.Errorf("no code for %s: %w", what, noFile)
	if noMemory != nil {
		err = fmt.Errorf("%w, and %w", err, noMemory)
	}
	err = fmt.Errorf("%w; install %s, %s, or record with perf record --kcore", err, debugPackage(k.rec.Release), flag)
	switch {
	case noNames == nil:
		return err
	case errors.Is(noNames, errNoKallsyms) || errors.Is(noMemory, noNames):
		return fmt.Errorf("%w; for names alone, pass --kallsyms FILE", err)
	}
	return fmt.Errorf("%w; for names alone, pass --kallsyms FILE, since %w", err, noNames)
}

// debugPackage names the package with a release's vmlinux and modules, going by how distributions spell releases.
func debugPackage(release string) string {
	switch {
	case release == "":
		return "the kernel's debug package"
	case strings.Contains(release, ".fc"), strings.Contains(release, ".el"), strings.Contains(release, ".amzn"):
		return "kernel-debuginfo-" + release
	case strings.HasSuffix(release, "-default"):
		return "kernel-default-debuginfo"
	}
	return "linux-image-" + release + "-dbg (-dbgsym on Ubuntu)"
}
