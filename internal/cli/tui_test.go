package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/testenv"
)

// terminal is a shell in a tmux server of its own. In it, `browse` annotates the x86-64 recording.
type terminal struct {
	t   *testing.T
	dir string
}

func newTerminal(t *testing.T) terminal {
	// A socket's path must be short.
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	term, tmux, self := terminal{t, dir}, testenv.Tool(t, "tmux"), command(t)
	t.Cleanup(func() {
		_ = exec.Command(tmux, "-S", filepath.Join(dir, "socket"), "kill-server").Run()
		_ = os.RemoveAll(dir)
	})
	script := "#!/bin/sh\necho $$ >pid\nexec '" + strings.Join(slices.Concat([]string{self.Path}, fixture("x86_64")[2:], workloadSource), "' '") + `' "$@"`
	if err := os.WriteFile(filepath.Join(dir, "browse"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(testenv.Recording("x86_64", "perf.data"), filepath.Join(dir, "perf.data")); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), tmux, "-u", "-S", filepath.Join(dir, "socket"), "-f", os.DevNull,
		"new-session", "-d", "-x", "80", "-y", "24", "-c", dir, testenv.Tool(t, "bash"), "--norc", "+o", "history")
	server.Env = slices.Concat(self.Env, []string{"TMUX=", "NO_COLOR=", "LC_ALL=C.UTF-8", "PATH=" + dir + ":" + os.Getenv("PATH")})
	if out, err := server.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return term
}

func (term terminal) tmux(args ...string) string {
	term.t.Helper()
	return testenv.Run(term.t, "tmux", append([]string{"-u", "-S", filepath.Join(term.dir, "socket")}, args...)...)
}

func (term terminal) press(keys ...string) terminal {
	term.tmux(append([]string{"send-keys"}, keys...)...)
	return term
}

func (term terminal) run(line string) terminal { return term.press("clear; "+line, "Enter") }

// await waits until a tmux command prints some text.
func (term terminal) await(text string, args ...string) terminal {
	term.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(term.tmux(args...), text); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("no %q in:\n%s", text, term.tmux(args...))
		}
	}
	return term
}

func (term terminal) shows(text string) terminal {
	term.t.Helper()
	return term.await(text, "capture-pane", "-p")
}

// isRestored waits for the ordinary screen, with a cursor and no mouse reports.
func (term terminal) isRestored() {
	term.t.Helper()
	term.await("010", "display-message", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}")
}

func TestBrowserInTerminal(t *testing.T) {
	term := newTerminal(t).run("browse; echo code $?").shows("4631 samples of cpu-clock:u").shows("sum += n->key;")
	term.press("Down", "Down", "Up", "Up", "Enter").shows("13b0  workload.c:28").press("Tab").shows("13b4  workload.c:29")
	term.press("BTab", "T").shows("struct node +0x8").press("P").shows("Wrote walk_list.annotation")
	term.tmux("resize-window", "-x", "160", "-y", "40")
	term.shows("Percent  Source").press("q", "q").shows("code 0").isRestored()
	term.run("cat walk_list.annotation").shows("walk_list() /opt/demo/workload")

	term.run("cat perf.data | browse walk_list; echo code $?").shows("13b0  workload.c:28").press("q").shows("code 0")
	term.run("browse --tui walk_list | cat").shows("Source code & Disassembly of workload")
	term.run("browse --hot -s hash_loop; echo code $?").shows("code 0").shows("loop from 13f0")
}

func TestReportOpensTheTrees(t *testing.T) {
	report := "'" + strings.Join(slices.Concat([]string{command(t).Path, "report", "--tui"}, stacksFixture("x86_64", "perf")), "' '") + "'"
	term := newTerminal(t).run(report + "; echo code $?").shows("Top-down").shows("▾ main")
	term.press("4").shows("Flame graph").shows("▏recurse").press("q").shows("code 0").isRestored()
	term.run(report + " --no-children").shows("Bottom-up").shows("▸ leaf").press("q").isRestored()
	term.run(report + " saves").shows(`Function (1 with "saves"`).press("q").isRestored()
	term.run(report + " | head -20").shows("# Children")
}

func TestBrowserThemes(t *testing.T) {
	term := newTerminal(t)
	for background, cursor := range map[string]string{"#ffffff": "48;5;153", "#000000": "48;5;238"} {
		term.tmux("set-option", "-w", "window-style", "bg="+background)
		term.run("TERM=xterm-256color browse; echo code $?").await(cursor, "capture-pane", "-p", "-e").press("q").shows("code 0")
	}
	term.run("NO_COLOR=yes browse").shows("sum += n->key;")
	if screen := term.tmux("capture-pane", "-p", "-e"); strings.Contains(screen, "8;5;") || strings.Contains(screen, "[31m") || !strings.Contains(screen, "7m") {
		t.Errorf("the screen should have a reversed cursor and no colour: %q", screen)
	}
}

func TestBrowserRestoresTerminal(t *testing.T) {
	const line = `was=$(stty -g); browse; echo code $? $([ "$was" = "$(stty -g)" ] && echo same modes)`
	term := newTerminal(t)
	term.run(line).shows("h help").press("/", "C-c").shows("code 0 same modes").isRestored()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT} {
		term.run(line).shows("h help")
		text, _ := os.ReadFile(filepath.Join(term.dir, "pid"))
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil || syscall.Kill(pid, signal) != nil {
			t.Fatalf("cannot signal process %q", text)
		}
		term.shows("code " + strconv.Itoa(128+int(signal)) + " same modes").isRestored()
	}
	term.run("browse").shows("h help").press("C-z").shows("Stopped").isRestored()
	term.run("fg").shows("h help").press("Enter").shows("workload.c:28").press("C-c").isRestored()
}
