package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestArchiveTakesNoSourceFromItsReader(t *testing.T) {
	const text = "int main(void) { for (volatile long i = 0; i < 30000000; i++); }"
	dir := t.TempDir()
	source, archive, again := dir+"/a.c", dir+"/sent.tar.zst", dir+"/again.tar.zst"
	elftest.Write(t, source, []byte(text))
	testenv.Run(t, "gcc", "-g", "-O1", "-o", dir+"/a", source)
	hotasm(t, "pack", "-o", archive, perfRecord(t, "--", dir+"/a"))
	elftest.Write(t, source, []byte(text+" // private"))
	if err := os.Chtimes(source, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}

	moved := "--source-map=" + dir + "=" + dir
	mustHold(t, elsewhere(t, "pack", "--with-source", "-o", again, archive).stderr, "archive lacks the source")
	for _, args := range [][]string{
		{"annotate", "--stdio", "-i", archive}, {"annotate", "--json", "-i", archive}, {"script", "-F", "ip,srccode", "-i", archive},
		{"annotate", "--stdio", "-i", again},
	} {
		if strings.Contains(elsewhere(t, args...).stdout, "private") {
			t.Errorf("%v shows the reader's file", args)
		}
		mustHold(t, elsewhere(t, append(args, moved)...).stdout, "private")
	}
}

func TestArchiveHasItsScripts(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	elftest.Write(t, dir+"/hot.js", []byte("function spin(n) {\n  let x = 1;\n  while (n--) x = (x * 33) ^ n;\n  return x;\n}\nspin(2e8);\n"))
	recording := perfRecord(t, "-k", "mono", "--", testenv.Tool(t, "node"), "--perf-prof", dir+"/hot.js")
	dump := filepath.Base(testenv.File(t, dir+"/jit-*.dump"))
	archive := filepath.Join(t.TempDir(), "archive")
	hotasm(t, "pack", "--with-source", "-o", archive, recording)
	os.Remove(dir + "/hot.js")
	mustHold(t, elsewhere(t, "annotate", "--stdio", "-d", dump, "-i", archive).stdout, "while (n--)")
}
