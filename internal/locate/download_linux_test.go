package locate

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// serveAs has one file, of one kind.
func serveAs(kind artifact, content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != (request{id: recordedID, kind: kind}).urlPath() {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(content)
	}
}

func TestAnswerWithOnlySymbolsIsKept(t *testing.T) {
	path := build(t, t.TempDir()+"/program", recordedID, "-g0")
	symbols := elftest.Read(t, path)
	testenv.Run(t, "strip", path)
	url, requests := serve(t, serveAs(debugInfo, symbols))
	cache := useServers(t, url)
	for range 2 {
		debug, err := testenv.Must(New(Options{}).Open(path)).DebugFile()
		if debug == nil || requests.Load() != 1 || debug.Path != filepath.Join(cache, string(recordedID), "debuginfo") {
			t.Fatalf("after %d requests: %v, %v", requests.Load(), debug, err)
		}
		if !bytes.Equal(elftest.Read(t, debug.Path), symbols) {
			t.Fatal("the cache does not hold the answer")
		}
	}
}

func TestMissLeavesAnAnswerThatCameMeanwhile(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		elftest.Write(t, filepath.Join(os.Getenv("DEBUGINFOD_CACHE_PATH"), string(recordedID), "executable"), []byte("gdb's"))
		http.NotFound(w, r)
	})
	cache := useServers(t, url)
	_, err := New(Options{}).Find(absent)
	if got := elftest.Read(t, filepath.Join(cache, string(recordedID), "executable")); err == nil || string(got) != "gdb's" {
		t.Errorf("the cache holds %q: %v", got, err)
	}
}

func TestModuleIsServedAsDebugInfo(t *testing.T) {
	module := elftest.Read(t, build(t, t.TempDir()+"/m.ko", recordedID, "-r"))
	url, _ := serve(t, serveAs(debugInfo, module))
	useServers(t, url)
	if _, err := New(Options{}).Find(Want{Path: "/absent/m.ko", BuildID: recordedID}); err != nil {
		t.Error(err)
	}
}

func TestDirectoryAsServer(t *testing.T) {
	dir := t.TempDir()
	build(t, filepath.Join(dir, "a b", "buildid", string(recordedID), "executable"), recordedID)
	useServers(t, "file://"+dir+"/absent", "file://"+dir+"/a%20b/")
	if _, err := New(Options{}).Find(absent); err != nil {
		t.Error(err)
	}
}

func TestHeadersFile(t *testing.T) {
	right := elftest.Read(t, build(t, t.TempDir()+"/program", recordedID))
	url, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer a:b" || r.Header.Get("X-Team") != "c" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write(right)
	})
	useServers(t, url)
	_, err := New(Options{}).Find(absent)
	mentions(t, err, "401")

	headers := t.TempDir() + "/headers"
	t.Setenv("DEBUGINFOD_HEADERS_FILE", headers)
	_, err = New(Options{}).Find(absent)
	mentions(t, err, "DEBUGINFOD_HEADERS_FILE", headers)

	elftest.Write(t, headers, []byte("\ufeffauthorization: Bearer a:b\r\n \r\nX-Team:c"))
	if _, err := New(Options{}).Find(absent); err != nil || requests.Load() != 2 {
		t.Errorf("after %d requests: %v", requests.Load(), err)
	}
}

func TestRetries(t *testing.T) {
	right := elftest.Read(t, build(t, t.TempDir()+"/program", recordedID))
	for name, fail := range map[string]func(http.ResponseWriter){
		"busy":    func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
		"hung up": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"cut short": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", strconv.Itoa(len(right)))
			_, _ = w.Write(right[:100])
		},
	} {
		for limit, want := range map[string]int32{"": 3, "1": 2, "0": 1} {
			var failures atomic.Int32
			url, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				if failures.Add(1) <= 2 {
					fail(w)
					return
				}
				_, _ = w.Write(right)
			})
			useServers(t, url)
			t.Setenv("DEBUGINFOD_RETRY_LIMIT", limit)
			finder := New(Options{})
			finder.servers.pause = 0
			if _, err := finder.Find(absent); (err == nil) != (limit == "") || requests.Load() != want {
				t.Errorf("%s, limit %q: after %d requests: %v", name, limit, requests.Load(), err)
			}
		}
	}
}

func TestIMA(t *testing.T) {
	dir := t.TempDir()
	program := build(t, dir+"/program", recordedID)
	// sign makes a key, leaves its certificate in a directory of that name, and signs the program.
	sign := func(name, form string, key ...string) string {
		elftest.Write(t, filepath.Join(dir, name, "README"), nil)
		testenv.Run(t, "openssl", append([]string{"req", "-x509", "-nodes", "-subj", "/CN=test", "-keyout", dir + "/key",
			"-outform", form, "-out", filepath.Join(dir, name, "cert"), "-newkey"}, key...)...)
		signature := testenv.Run(t, "openssl", "dgst", "-sha256", "-sign", dir+"/key", program)
		return fmt.Sprintf("03020400000000%04x%s", len(signature), hex.EncodeToString([]byte(signature)))
	}
	curve := []string{"ec", "-pkeyopt", "ec_paramgen_curve:P-256"}
	byRSA, byECDSA, byStranger := sign("rsa", "PEM", "rsa:2048"), sign("ecdsa", "DER", curve...), sign("stranger", "DER", curve...)
	t.Setenv("DEBUGINFOD_IMA_CERT_PATH", dir+"/rsa:"+dir+"/ecdsa:")

	for _, c := range []struct{ servers, signature, appended, refusal string }{
		{servers: "ima:enforcing URL ima:ignore", signature: byRSA},
		{servers: "ima:enforcing URL ima:ignore", signature: byECDSA},
		{servers: "ima:enforcing ima:ignore URL"},
		{servers: "URL ima:enforcing"},
		{servers: "ima:enforcing URL", refusal: "no signature"},
		{servers: "ima:enforcing URL", signature: byStranger, refusal: "DEBUGINFOD_IMA_CERT_PATH"},
		{servers: "ima:enforcing URL", signature: byRSA, appended: "x", refusal: "DEBUGINFOD_IMA_CERT_PATH"},
	} {
		url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-DEBUGINFOD-IMASIGNATURE", c.signature)
			_, _ = w.Write(append(elftest.Read(t, program), c.appended...))
		})
		cache := useServers(t, strings.Replace(c.servers, "URL", url, 1))
		finder := New(Options{})
		if len(finder.servers.servers) != 1 {
			t.Fatalf("%s has the servers %v", c.servers, finder.servers.servers)
		}
		_, err := finder.Find(absent)
		cached, _ := os.ReadDir(filepath.Join(cache, string(recordedID)))
		if accepted := c.refusal == ""; (err == nil) != accepted || (len(cached) == 1) != accepted {
			t.Errorf("%+v: the cache has %v: %v", c, cached, err)
		} else if !accepted {
			mentions(t, err, c.refusal)
		}
	}
}

func FuzzSignature(f *testing.F) {
	f.Add("0302040000000000020000")
	path := filepath.Join(f.TempDir(), "empty")
	elftest.Write(f, path, nil)
	key := testenv.Must(ecdsa.GenerateKey(elliptic.P256(), nil))
	signers := []*x509.Certificate{{PublicKeyAlgorithm: x509.ECDSA, PublicKey: &key.PublicKey}}
	f.Fuzz(func(t *testing.T, signature string) {
		if verifyIMA(path, signature, signers) == nil {
			t.Error("a made-up signature passed")
		}
	})
}
