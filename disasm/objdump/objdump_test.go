package objdump

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/testenv"
)

// script writes a program that logs each run but those for its version, and returns its path and their count.
func script(t *testing.T, name, body string) (path string, runs func() int) {
	path = filepath.Join(t.TempDir(), name)
	text := "#!/bin/sh\n[ \"$1\" = --version ] && exit\necho >>\"$0.log\"\n" + body + "\n"
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path, func() int {
		log, _ := os.ReadFile(path + ".log")
		return len(log)
	}
}

func fill(b *Backend, listings ...*disasm.Listing) error {
	return disasm.Chain{Backends: []disasm.Backend{b}}.Fill(listings...)
}

func ret() *disasm.Listing {
	return disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0xc3}})
}

func TestOneRunForManyFunctions(t *testing.T) {
	// A shell would stumble over this name.
	path, runs := script(t, "obj dump;$x'", "exec "+testenv.Tool(t, "x86_64-linux-gnu-objdump")+` "$@"`)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var listings []*disasm.Listing
	for i := range 500 { // JIT code can be anywhere, and can reuse an address
		listings = append(listings, disasm.Decode(disasm.Code{
			Arch: disasm.AMD64, Addr: 0xffffffff81000000 - disasm.Addr(i%7)<<40, Bytes: []byte{0xb8, byte(i), byte(i >> 8), 0, 0},
		}))
	}
	if err := fill(&Backend{Program: path}, listings...); err != nil || runs() != 1 {
		t.Fatalf("%d runs, %v", runs(), err)
	}
	for i, l := range listings {
		if _, operands := l.Text(0); string(operands) != fmt.Sprintf("$%#x,%%eax", i) {
			t.Fatalf("function %d has operands %s", i, operands)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestFailureIsReportedOnceByName(t *testing.T) {
	testenv.Shell(t)
	for body, want := range map[string]string{
		`printf 'out of \033[1mmemory\n' >&2; exit 3`: "exit status 3: out of [1mmemory",
		"kill -KILL $$":               "signal: killed",
		"exec sleep 60":               "did not finish in 500ms",
		"exit 0":                      "printed no instructions",
		"exec head -c 9999 /dev/zero": "not a listing",
		`echo "can't disassemble for architecture UNKNOWN!" >&2; exit 1`: "does not know x86_64 code",
	} {
		path, runs := script(t, "objdump", body)
		b := &Backend{Program: path, Timeout: 500 * time.Millisecond}
		if err := fill(b, ret()); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
		if err := fill(b, ret()); err != nil || runs() != 1 {
			t.Errorf("%s: %d runs, then %v", body, runs(), err)
		}
	}
}

func TestAbsence(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := fill(&Backend{}, ret()); err != nil {
		t.Errorf("with none installed: %v", err)
	}
	if err := fill(&Backend{Program: "my-objdump"}, ret()); err == nil || !strings.Contains(err.Error(), "my-objdump") {
		t.Errorf("with one named: %v", err)
	}
}

func TestNextProgramTakesOver(t *testing.T) {
	llvm := testenv.Tool(t, "llvm-objdump-19")
	path, runs := script(t, "objdump", `echo "can't disassemble for architecture UNKNOWN!" >&2; exit 1`)
	if err := os.Symlink(llvm, filepath.Join(filepath.Dir(path), "llvm-objdump")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(path))
	var b Backend
	for range 2 {
		l := ret()
		if err := fill(&b, l); err != nil || l.Backend(0) != "objdump" || runs() != 1 {
			t.Errorf("text from %s after %d runs: %v", l.Backend(0), runs(), err)
		}
	}
}

const prefixed = "\nDisassembly of section .text.0:\r\n\n0000000000001000 <.text.0>:\n    1000:\tpld     r3,16\n    1004:\t\n    1008:\tblr\n"

func TestContinuationLine(t *testing.T) {
	answer := lines{base: 0x1000}
	p := parser{pieces: []piece{{0x1000, make([]byte, 12), &answer}}}
	for _, b := range []byte(prefixed) { // a pipe can break lines anywhere
		if _, err := p.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	for addr, want := range map[disasm.Addr]string{0x1000: "8 pld     r3,16", 0x1004: "0 ", 0x1008: "4 blr"} {
		if text, length := answer.decode(nil, addr); fmt.Sprintf("%d %s", length, text) != want {
			t.Errorf("%#x: got %d %s, want %s", addr, length, text, want)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add([]byte(prefixed))
	f.Fuzz(func(t *testing.T, output []byte) {
		answer := lines{base: 0x1000}
		p := parser{pieces: []piece{{0x1000, make([]byte, 12), &answer}, {0x1010, make([]byte, 4), &answer}}}
		_, _ = p.Write(output)
		var end disasm.Addr
		for _, in := range answer.insts {
			if in.offset < end || in.length == 0 || in.offset+in.length > 0x14 {
				t.Fatalf("instructions overlap or stray: %v", answer.insts)
			}
			end = in.offset + in.length
		}
	})
}
