package perf_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

func TestMovedText(t *testing.T) {
	const (
		page, huge = 0x1000, 0x200000
		program    = 0x401000 // each has 8 MiB of text, from the second page of its file
		library    = 0x7f0000001000
		aligned    = library - page + huge
		jit        = "/tmp/perf-1.map"
	)
	anon := func(start, size uint64) *perfdata.Mmap { return mmap(1, start, size, 0, "//anon") }
	part := func(start, end uint64) *perfdata.Mmap {
		return mmap(1, start, end-start, start-library+page, "/lib.so")
	}
	writable := anon(program+page, page)
	writable.Data = true
	type maps = []*perfdata.Mmap
	for name, c := range map[string]struct {
		listed, later maps
		perfMap       bool
		addr          uint64
		want          string
	}{
		"a page of the program":      {later: maps{anon(program+page, page)}, addr: program + page + 5, want: "/program+0x2005"},
		"rounded out":                {later: maps{anon(program-page, huge)}, addr: program + 5, want: "/program+0x1005"},
		"hugetlb":                    {later: maps{mmap(1, 0x600000, huge, 0, "/anon_hugepage (deleted)")}, addr: 0x600005, want: "/program+0x200005"},
		"libhugetlbfs":               {later: maps{mmap(1, 0x600000, huge, 0, "/mnt/libhugetlbfs.tmp.a (deleted)")}, addr: 0x600005, want: "/program+0x200005"},
		"writable first":             {later: maps{writable, anon(program+page, page)}, addr: program + page, want: "/program+0x2000"},
		"joined":                     {later: maps{anon(program, page), anon(program, 2*page)}, addr: program + page, want: "/program+0x2000"},
		"an unpacker":                {later: maps{anon(program, 9*huge)}, addr: program, want: jit},
		"a library on huge pages":    {later: maps{anon(aligned, huge), anon(aligned, 2*huge)}, addr: aligned + huge, want: "/lib.so+0x400000?"},
		"a JIT in a library's place": {later: maps{anon(library, page)}, addr: library, want: jit},
		"a JIT over all of it":       {later: maps{anon(library-page, 5*huge)}, addr: aligned, want: jit},
		"a JIT with a dump":          {later: maps{mmap(1, page, page, 0, "/jit-1.dump"), anon(aligned, huge)}, addr: aligned, want: jit},
		"a JIT with a map":           {later: maps{anon(aligned, huge)}, perfMap: true, addr: aligned, want: jit},
		"listed, in the middle": {
			listed: maps{part(library, library+page), anon(library+page, page), part(library+2*page, aligned)}, addr: library + page, want: "/lib.so+0x2000",
		},
		"listed, at the end":      {listed: maps{part(library, aligned), anon(aligned, huge)}, addr: aligned, want: "/lib.so+0x200000"},
		"listed, at the start":    {listed: maps{anon(aligned, huge), part(aligned+huge, aligned+huge+page)}, addr: aligned, want: "/lib.so+0x200000"},
		"listed, a JIT below one": {listed: maps{anon(aligned-huge, huge), mmap(1, aligned, page, 0, "/lib.so")}, addr: aligned - 1, want: jit},
	} {
		rec := made(t, header(0), func(r recorder) {
			r.at(0, mmap(1, program, 4*huge, page, "/program"))
			for _, m := range c.listed {
				r.at(0, m)
			}
			if c.listed == nil {
				r.at(1, part(library, library+4*huge))
			}
			for _, m := range c.later {
				r.at(2, m)
			}
			r.sample(3, 1, c.addr)
		})
		symfs := t.TempDir()
		if c.perfMap {
			testenv.Must(os.Create(filepath.Join(symfs, "perf-1.map"))).Close()
		}
		got := collect(t, rec, input.Pass{Files: locate.Options{Symfs: symfs + ",flat"}}, func(s *input.Sample) string {
			object := s.Site.Object
			switch {
			case object.Kind != input.File:
				return object.Path
			case object.Presumed:
				return fmt.Sprintf("%s+%#x?", object.Path, s.Site.Offset)
			}
			return fmt.Sprintf("%s+%#x", object.Path, s.Site.Offset)
		})
		if got[0] != c.want {
			t.Errorf("%s: the sample is in %s, want %s", name, got[0], c.want)
		}
	}
}
