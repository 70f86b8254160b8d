package capstone

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/dl"
	"github.com/hotasm/hotasm/internal/testenv"
)

// An impostor has Capstone's functions, and claims to decode anything without writing any text.
const impostor = `
int cs_version(int *major, int *minor) { *major = MAJOR; *minor = 0; return 0; }
int cs_open(void) { return 0; }
int cs_option(void) { return 0; }
int cs_disasm_iter(void) { return 1; }
`

func TestUnusableLibraryIsReportedOnce(t *testing.T) {
	if !dl.Supported {
		t.Skip("a static build")
	}
	dir := t.TempDir()
	source := filepath.Join(dir, "impostor.c")
	if err := os.WriteFile(source, []byte(impostor), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "gcc", "-shared", "-DMAJOR=5", "-o", filepath.Join(dir, "5.so"), source)
	testenv.Run(t, "gcc", "-shared", "-DMAJOR=6", "-o", filepath.Join(dir, "6.so"), source)
	for file, want := range map[string]string{
		"5.so": "decodes a known instruction wrongly", "6.so": "version 6", "none.so": "No such file", "impostor.c": "invalid ELF header",
	} {
		chain := disasm.Chain{Backends: []disasm.Backend{&Backend{Library: filepath.Join(dir, file)}}}
		nop := disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0x90}}
		l := disasm.Decode(nop)
		if err := chain.Fill(l); err == nil || !strings.Contains(err.Error(), file) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
		if err := chain.Fill(disasm.Decode(nop)); err != nil || l.Backend(0) != disasm.Raw {
			t.Errorf("%s: text from %s, and then %v", file, l.Backend(0), err)
		}
	}
}
