package locate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxProcesses bounds the processes that are looked for. A library is mapped by thousands, nearly all alike.
const maxProcesses = 64

func liveRoots(pids []int) (roots []string) {
	for _, pid := range slices.Backward(pids[max(0, len(pids)-maxProcesses):]) {
		root := "/proc/" + strconv.Itoa(pid) + "/root"
		if _, err := os.Stat(root); err == nil {
			roots = append(roots, root)
		}
	}
	return roots
}

// tryProcesses looks where the processes that still run see the file, and then at what they hold open, which outlives
// its name.
func (b *Binary) tryProcesses(s *search, want *Want) {
	if s.found != nil {
		return
	}
	for _, root := range b.roots() {
		process := filepath.Dir(root)
		s.guess(under(root, want.Path), filepath.Join(process, "exe"))
		if s.found == nil {
			s.guess(mappedBy(process, want)...)
		}
		if s.found == nil {
			s.guess(heldBy(process, want.Path)...)
		}
	}
}

// mappedBy returns the links to a process's code that has the wanted name or inode. Only root can follow them.
func mappedBy(process string, want *Want) (links []string) {
	maps, _ := os.ReadFile(filepath.Join(process, "maps"))
	for line := range strings.Lines(string(maps)) {
		fields := strings.SplitN(line, " ", 6)
		if len(fields) < 6 || !strings.Contains(fields[1], "x") {
			continue
		}
		inode, _ := strconv.ParseUint(fields[4], 10, 64)
		if inode != 0 && inode == want.Inode || Undeleted(strings.TrimSpace(fields[5])) == want.Path {
			// The links' names lack the leading zeros.
			start, end, _ := strings.Cut(fields[0], "-")
			links = append(links, filepath.Join(process, "map_files", strings.TrimLeft(start, "0")+"-"+strings.TrimLeft(end, "0")))
		}
	}
	return links
}

// heldBy returns the links to a process's descriptors for a path, such as that of a memfd.
func heldBy(process, path string) (links []string) {
	entries, _ := os.ReadDir(filepath.Join(process, "fd"))
	for _, entry := range entries {
		link := filepath.Join(process, "fd", entry.Name())
		if target, _ := os.Readlink(link); Undeleted(target) == path {
			links = append(links, link)
		}
	}
	return links
}

// PerfMapOf returns the perf map of a running process that has a /tmp or a pid of its own, as in a container, or "".
func PerfMapOf(pid int) string {
	process := "/proc/" + strconv.Itoa(pid)
	status, _ := os.ReadFile(process + "/status")
	_, rest, _ := strings.Cut(string(status), "\nNSpid:")
	pids, _, _ := strings.Cut(rest, "\n")
	path := "/tmp/perf-" + pids[strings.LastIndexByte(pids, '\t')+1:] + ".map"
	return keptCopy(fmt.Sprintf("/tmp/perf-%d.map", pid), []string{process + "/root" + path})
}
