package llvm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm/internal/dl"
)

func TestAnyVersionIsFoundAndTheNewestComesFirst(t *testing.T) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("libLLVM-14.so.1 libLLVM.so.123.1 libLLVM.so.99.0git libLLVM-13.so.1 libLLVM.so libLLVM-200-rust.so libLLVMSPIRVLib.so.300") {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("LD_LIBRARY_PATH", dir)
	got := newestFirst(dl.Installed("libLLVM"))
	if len(got) < 3 || got[0] != "libLLVM.so.123.1" || got[1] != "libLLVM.so.99.0git" || !slices.Contains(got, "libLLVM-14.so.1") || slices.Contains(got, "libLLVM-13.so.1") {
		t.Errorf("got %v", got)
	}
}
