package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestPerfConfig(t *testing.T) {
	run := func(config string, flags ...string) result {
		path := filepath.Join(t.TempDir(), "perfconfig")
		elftest.Write(t, path, []byte(config))
		cmd := command(t, append(fixture("x86_64", "-q", "-s", "hash_loop"), flags...)...)
		cmd.Env = append(cmd.Env, "PERF_CONFIG="+path)
		return finish(t, cmd)
	}
	const config = "# mine\n[tui]\n\treport = off\n[annotate]\n\thide_src_code = true ; for now\n\tshow_nr_samples\n\tdisassembler_style = \"intel\"\n"
	wide := testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(config))
	for _, saved := range []string{config, "\ufeff" + strings.ReplaceAll(config, "\n", "\r\n\r\n"), strings.ReplaceAll(config, "\n", "\r"), strings.ToUpper(config), wide} {
		mustHold(t, run(saved).stdout, "<hash_loop>:\n       0 :   13e0:   mov    eax,edi\n")
	}
	mustHold(t, run(config, "--source", "--show-total-period", "-M", "att").stdout, "workload.c:49", "   182364728 :   13f0:   xor    %edx,%eax")
	mustHold(t, run("[annotate]\ndisassemblers = objdump\nobjdump = /absent\n", "--json").stdout, `"backend":"builtin"`)
}

// atHome runs hotasm with a home directory.
func atHome(t *testing.T, home string, args ...string) result {
	t.Helper()
	cmd := command(t, args...)
	cmd.Env = append(cmd.Env, "HOME="+home, "PERF_CONFIG=", "PERF_CONFIG_NOSYSTEM=1")
	return finish(t, cmd)
}

func homeWith(t *testing.T, config string) string {
	t.Helper()
	home := t.TempDir()
	elftest.Write(t, filepath.Join(home, ".perfconfig"), []byte(config))
	return home
}

func TestNoSettingStopsACommand(t *testing.T) {
	for _, c := range []struct{ config, command, same, note string }{
		{"[annotate]\ndisassembler_style = no-aliases", "annotate", "", "no-aliases"},
		{"[annotate]\nshow_nr_samples = 2", "annotate", "-n", ""},
		{"[annotate]\nshow_nr_samples = 0x0\noffset_level = many", "annotate", "", "offset_level"},
		{"[annotate]\ndisassemblers = libopcodes, objdump", "annotate", "", "libopcodes"},
		{"[pager]\nannotate = `less\n[annotate]\nhide_src_code = yes", "annotate", "--no-source", ""},
		{"[alias \"x\"]\ntop = \"\"\"a\" b\n[annotate]\nhide_src_code = on", "annotate", "--no-source", ""},
		{"[report]\nsort_order = dso,no_such_key,sym", "report", "--sort dso,sym", "no_such_key"},
		{"[report]\nsort_order = +no_such_key,symoff", "report", "--sort +symoff", "no_such_key"},
		{"[report]\nsort_order = no_such_key", "report", "", "no_such_key"},
		{"[color]\nui = 2\n[buildid]\ndir = /dev/null", "annotate", "", "color.ui"},
	} {
		args := append([]string{c.command}, fixture("x86_64", "-d", "workload")...)
		got := atHome(t, homeWith(t, c.config), args...)
		want := hotasm(t, append(args, strings.Fields(c.same)...)...)
		if got.code != 0 || got.stdout != want.stdout || !strings.Contains(got.stderr, c.note) || c.note == "" && got != want {
			t.Errorf("%q: exit code %d\n%s%.500s", c.config, got.code, got.stderr, got.stdout)
		}
	}
}

func TestAnotherUsersConfigIsIgnored(t *testing.T) {
	testenv.Root(t)
	testenv.Shell(t)
	objdump := filepath.Join(t.TempDir(), "objdump")
	elftest.Write(t, objdump, []byte("#!/bin/sh\n: >\"$0.ran\"\n"))
	home := homeWith(t, "[annotate]\nobjdump = "+objdump+"\n")
	for _, owner := range []int{65534, 0} {
		if err := os.Chown(filepath.Join(home, ".perfconfig"), owner, owner); err != nil {
			t.Skip(err)
		}
		r := atHome(t, home, "backends")
		_, err := os.Stat(objdump + ".ran")
		if foreign := owner != 0; r.code != 0 || (err != nil) != foreign || strings.Contains(r.stderr, "neither you nor root") != foreign {
			t.Errorf("owner %d: %v, %+v", owner, err, r)
		}
	}
}

func TestCacheAtDevNullIsOff(t *testing.T) {
	needSampling(t)
	data := filepath.Join(t.TempDir(), "perf.data")
	for _, home := range []string{os.DevNull, homeWith(t, "[buildid]\ndir = /dev/null\n")} {
		r := atHome(t, home, "record", "-o", data, "sh", "-c", `i=0; while [ $((i += 1)) -lt 20000 ]; do :; done`)
		if _, err := os.Stat(filepath.Join(home, ".debug")); err == nil || r.code != 0 || strings.Contains(r.stderr, "cache") {
			t.Errorf("HOME=%s: %v, %+v", home, err, r)
		}
	}
}
