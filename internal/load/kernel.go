package load

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input"
)

// openKernel gathers what the recording says of its kernel. perf writes that before the first sample.
func (l *Loader) openKernel() *kernel.Kernel {
	rec := kernel.Recorded{Arch: l.rec.Arch, Hostname: l.rec.Header.Hostname, Release: l.rec.Header.OSRelease, KcoreDir: l.rec.KcoreDir}
	rec.Excerpt = l.rec.Kallsyms()
	if core := l.rec.Kernel(); core != nil {
		rec.BuildID, rec.Reference, rec.Address = buildID(core), core.RefSymbol, disasm.Addr(core.RefAddr)
	}
	for _, object := range l.rec.Objects(input.Module) {
		rec.Modules = append(rec.Modules, module(object))
	}
	return kernel.New(rec, l.opts.Kernel, l.finder)
}

func module(object *input.Object) kernel.Module {
	return kernel.Module{Path: object.Path, BuildID: buildID(object), Start: disasm.Addr(object.Start), Size: object.Size}
}
