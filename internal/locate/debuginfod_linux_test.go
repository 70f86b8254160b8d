package locate

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// isolated reports whether the test is in a network that has only loopback. If not, it runs the test again in
// one, because debuginfod listens on every interface that there is.
func isolated(t *testing.T) bool {
	t.Helper()
	const marker = "HOTASM_TEST_ISOLATED"
	if os.Getenv(marker) == "" {
		var out bytes.Buffer
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), marker+"=1"), &out, &out
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
		if err := cmd.Start(); err != nil {
			t.Skipf("needs a network namespace: %v", err)
		}
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &out)
		}
		return false
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo")
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		t.Fatal(err)
	}
	return true
}

// startDebuginfod serves a directory, and returns once the server has the build.
func startDebuginfod(t *testing.T, dir string) string {
	t.Helper()
	const port = "8002"
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "debuginfod"), "-p", port, "-d", t.TempDir()+"/index", "-c", "1", "-F", dir)
	cmd.Env = []string{"DEBUGINFOD_CACHE_PATH=" + t.TempDir()}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	url := "http://127.0.0.1:" + port
	for _, kind := range []string{"executable", "debuginfo"} {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			response, err := http.Get(fmt.Sprintf("%s/buildid/%s/%s", url, recordedID, kind))
			if err == nil {
				response.Body.Close()
				if response.StatusCode == http.StatusOK {
					break
				}
			}
			if time.Now().After(deadline) {
				t.Fatalf("debuginfod does not serve the %s: %v", kind, err)
			}
		}
	}
	return url
}

func useServers(t *testing.T, urls ...string) (cache string) {
	t.Helper()
	cache = t.TempDir()
	t.Setenv("DEBUGINFOD_URLS", strings.Join(urls, " "))
	t.Setenv("DEBUGINFOD_CACHE_PATH", cache)
	return cache
}

var absent = Want{Path: "/absent/program", BuildID: recordedID}

func TestDebuginfod(t *testing.T) {
	for _, tool := range []string{"gcc", "objcopy", "debuginfod", "debuginfod-find"} {
		testenv.Tool(t, tool)
	}
	if !isolated(t) {
		return
	}
	dir := filepath.Join(t.TempDir(), "c++ #1")
	path := build(t, dir+"/program", recordedID)
	elftest.Split(t, path, dir+"/program.dbg")
	url := startDebuginfod(t, dir)
	cache := useServers(t, url+"/")

	var finished atomic.Int32
	b, err := New(Options{Progress: func(_ string, done, total int64) {
		if done == total && done > 0 {
			finished.Add(1)
		}
	}}).Find(absent)
	if err != nil {
		t.Fatal(err)
	}
	if err := checkLines(b); err != nil {
		t.Error(err)
	}
	source := b.Source(dir+"/program.c", true)
	if source == "" || string(elftest.Read(t, source)) != elftest.Source || finished.Load() != 3 {
		t.Errorf("the source is at %q, after %d downloads", source, finished.Load())
	}
	if got := b.Source(dir+"/absent.c", true); got != "" {
		t.Errorf("a missing source file is at %s", got)
	}

	t.Setenv("DEBUGINFOD_CACHE_PATH", t.TempDir())
	for _, kind := range []string{"executable", "debuginfo"} {
		theirs := strings.TrimSpace(testenv.Run(t, "debuginfod-find", kind, string(recordedID)))
		ours := filepath.Join(cache, strings.TrimPrefix(theirs, os.Getenv("DEBUGINFOD_CACHE_PATH")))
		if !bytes.Equal(elftest.Read(t, ours), elftest.Read(t, theirs)) {
			t.Errorf("%s differs from %s", ours, theirs)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) (url string, requests *atomic.Int32) {
	t.Helper()
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestDebuginfodRemembers(t *testing.T) {
	right := elftest.Read(t, build(t, t.TempDir()+"/program", recordedID))
	lacking, misses := serve(t, http.NotFound)
	having, hits := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(right) })

	cache := useServers(t, lacking)
	for range 2 {
		if _, err := New(Options{}).Find(absent); err == nil || misses.Load() != 1 {
			t.Errorf("after %d requests: %v", misses.Load(), err)
		}
	}
	elftest.Write(t, cache+"/cache_miss_s", []byte("0\n"))
	t.Setenv("DEBUGINFOD_URLS", lacking+" "+having)
	for range 2 {
		if _, err := New(Options{}).Find(absent); err != nil || misses.Load() != 2 || hits.Load() != 1 {
			t.Errorf("after %d misses and %d hits: %v", misses.Load(), hits.Load(), err)
		}
	}
}

func TestDebuginfodFaults(t *testing.T) {
	right := elftest.Read(t, build(t, t.TempDir()+"/program", recordedID))
	wrong := elftest.Read(t, build(t, t.TempDir()+"/program", otherID))
	for reason, handler := range map[string]http.HandlerFunc{
		string(otherID):   func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(wrong) },
		"not an ELF file": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"status 503":      func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(right)))
			_, _ = w.Write(right[:len(right)/2])
		},
		"DEBUGINFOD_MAXSIZE": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat(right, 100)) },
		"DEBUGINFOD_TIMEOUT": func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(right)
			<-r.Context().Done()
		},
	} {
		url, _ := serve(t, handler)
		cache := useServers(t, strings.Replace(url, "://", "://user:secret@", 1))
		t.Setenv("DEBUGINFOD_MAXSIZE", strconv.Itoa(20*len(right)))
		finder := New(Options{})
		if reason == "DEBUGINFOD_TIMEOUT" {
			finder.servers.stall = 100 * time.Millisecond
		}
		_, err := finder.Find(absent)
		mentions(t, err, reason, strings.TrimPrefix(url, "http://"))
		if left, _ := os.ReadDir(filepath.Join(cache, string(recordedID))); len(left) > 0 || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v: it left %v in the cache", err, left)
		}
	}
}

func TestSilentServerIsWaitedForOnce(t *testing.T) {
	url, requests := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	useServers(t, url)
	finder := New(Options{})
	finder.servers.stall = 100 * time.Millisecond
	for _, want := range []Want{absent, {Path: absent.Path, BuildID: otherID}} {
		_, err := finder.Find(want)
		mentions(t, err, "DEBUGINFOD_TIMEOUT")
	}
	if requests.Load() > 1 {
		t.Errorf("the server got %d requests", requests.Load())
	}
}
