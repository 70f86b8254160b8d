package load

import (
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/locate"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// openFixture reads a recording, and returns a loader that has only the files that came with it.
func openFixture(t *testing.T, arch string) (*Loader, []input.Site) {
	t.Helper()
	t.Setenv("DEBUGINFOD_URLS", "")
	rec, err := perf.Open(testenv.Recording(arch, "perf.data"))
	if err != nil {
		t.Fatal(err)
	}
	defer rec.Close()
	var sites []input.Site
	err = rec.Replay(input.Pass{}, func(s *input.Sample) error {
		sites = append(sites, s.Site)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return New(rec, Options{Symfs: testenv.Recording(arch, "symfs"), BuildIDDir: os.DevNull}), sites
}

func TestFunctionsAgreeWithPerfReport(t *testing.T) {
	row := regexp.MustCompile(`(?m)% +(\d+) +workload +\[\.\] (\S+)`)
	for _, arch := range []string{"x86_64", "arm64", "armhf", "ppc64le", "s390x"} {
		t.Run(arch, func(t *testing.T) {
			want := map[string]int{}
			for _, m := range row.FindAllStringSubmatch(string(elftest.Read(t, testenv.Recording(arch, "report.txt"))), -1) {
				name := m[2]
				if _, callee, ok := strings.Cut(name, ".plt_call."); ok {
					name = strings.Split(callee, "@")[0] + "@plt"
				} else if name == "_init" && arch == "arm64" {
					name = "memcpy@plt" // perf lets _init, which has no size, run on over the stubs
				}
				n, _ := strconv.Atoi(m[1])
				want[name] += n
			}
			got := map[string]int{}
			loader, sites := openFixture(t, arch)
			for _, site := range sites {
				if strings.HasSuffix(site.Object.Path, "/workload") {
					img, err := loader.Image(site.Object)
					if err != nil {
						t.Fatal(err)
					}
					addr, _ := img.Address(site.Offset)
					f, _ := img.Function(addr)
					got[f.Name]++
				}
			}
			if !maps.Equal(got, want) || len(want) < 8 {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestImageIsOpenedOnce(t *testing.T) {
	loader, _ := openFixture(t, "x86_64")
	object := &input.Object{Kind: input.File, Path: "/opt/demo/workload"}
	images := make([]*image.Image, 16)
	parallel.Each(len(images), func(i int) { images[i], _ = loader.Image(object) })
	for _, img := range images {
		if img == nil || img != images[0] || !img.Unproven {
			t.Fatalf("got the images %v", images)
		}
	}
}

func TestInjectedCodeIsNewerThanItsRecording(t *testing.T) {
	fixture, _ := openFixture(t, "x86_64")
	fixture.rec.Made = time.Now().Add(-time.Hour)
	code := elftest.Read(t, testenv.Recording("x86_64", "symfs", "opt", "demo", "workload"))
	for name, accepted := range map[string]bool{"jitted-7-1.so": true, "other.so": false} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, code, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := New(fixture.rec, Options{}).Image(&input.Object{Kind: input.File, Path: path}); (err == nil) != accepted {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestReasons(t *testing.T) {
	loader, _ := openFixture(t, "x86_64")
	for object, want := range map[*input.Object]string{
		{Kind: input.Unmapped}:                                          "no recorded mapping",
		{Kind: input.Guest}:                                             "record inside the guest",
		{Kind: input.Anonymous, PerfMap: "/absent.map"}:                 "jitdump",
		{Kind: input.Vdso, Path: "[vdso]", BuildID: "\x12\x34"}:         "build id 1234 not found",
		{Kind: input.Vdso, Path: "[vdso32]"}:                            "no build id",
		{Kind: input.File, Path: "/absent"}:                             "--symfs",
		{Kind: input.File, Path: "/opt/demo/workload", BuildID: "\x01"}: "another build",
	} {
		if _, err := loader.Image(object); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got the error %v, want %q", object, err, want)
		}
	}
}

func TestOwnVdso(t *testing.T) {
	own, err := locate.OwnVdso()
	if err != nil || own.BuildID == "" {
		t.Skipf("needs a vdso with a build id: %v", err)
	}
	id, _ := hex.DecodeString(string(own.BuildID))
	loader, _ := openFixture(t, "x86_64")
	img, err := loader.Image(&input.Object{Kind: input.Vdso, Path: "[vdso]", BuildID: perfdata.BuildID(id)})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range img.Functions() {
		if code, _ := img.Code(f.Addr, f.End()); strings.HasSuffix(f.Name, "_clock_gettime") && len(code.Bytes) > 0 {
			return
		}
	}
	t.Errorf("no clock_gettime among %v", img.Functions())
}
