package kernel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// explain says why there is no code for something and what would supply it. noMemory and noNames may be nil.
func (k *Kernel) explain(what string, noFile, noMemory, noNames error, flag string) error {
	err := fmt.Errorf("no code for %s: %w", what, noFile)
	if noMemory != nil && !errors.Is(noMemory, noFile) {
		err = fmt.Errorf("%w, and %w", err, noMemory)
	}
	err = fmt.Errorf("%w; install %s, %s, or record with perf record --kcore", err, debugPackage(k.rec.Release), flag)
	switch {
	case noNames == nil:
		return err
	case errors.Is(noNames, errNoKallsyms) || errors.Is(err, noNames):
		return fmt.Errorf("%w; for names alone, pass --kallsyms FILE", err)
	}
	return fmt.Errorf("%w; for names alone, pass --kallsyms FILE, since %w", err, noNames)
}

// absent is the reason that there is no file, as against one that would not do.
type absent string

func (a absent) Error() string { return string(a) }

// explainLines has an image, whose code is from kcore, say why it has no lines, if a file was turned down.
func explainLines(img *image.Image, noFile error) {
	if noFile != nil && !errors.As(noFile, new(absent)) {
		reason := fmt.Errorf("no source lines for %s: %w", img.Name, noFile)
		img.Debug = image.Lines{Table: func() ([]debuginfo.Span, error) { return nil, reason }}
	}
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
