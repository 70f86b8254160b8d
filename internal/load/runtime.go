package load

import (
	"path"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/input"
)

// runtimeRemedy says how to have the runtime of a process describe the code that it compiles. A runtime is known by the
// files that the process mapped.
func (l *Loader) runtimeRemedy(pid int32) string {
	const clock = ", under hotasm record or perf record -k mono"
	for _, file := range l.rec.Objects(input.File) {
		if !slices.Contains(l.rec.Mappers(file), int(pid)) {
			continue
		}
		switch name := path.Base(file.Path); {
		case name == "libjvm.so":
			return "for names, run java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit; " +
				"for code too, add -agentpath: with the path of perf's libperf-jvmti.so" + clock
		case name == "libcoreclr.so":
			return "set DOTNET_PerfMapEnabled=1 and DOTNET_PerfMapStubGranularity=2" + clock
		case name == "node" || name == "nodejs" || strings.HasPrefix(name, "libnode."):
			return "run node --perf-prof" + clock
		case strings.HasPrefix(name, "python") || strings.HasPrefix(name, "libpython"):
			return "run python -X perf_jit (3.13 and later)" + clock
		}
	}
	return "have the runtime write a jitdump" + clock
}
