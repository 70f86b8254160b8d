package locate

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/parallel"
)

// debuginfod is a client of the servers in DEBUGINFOD_URLS. It shares its cache and its settings with elfutils'.
type debuginfod struct {
	servers  []*server
	cache    string
	stall    time.Duration // the longest that stallBytes may take to arrive
	maxTime  time.Duration
	maxSize  int64
	retries  int64
	pause    time.Duration // before the first retry; it doubles
	headers  func() (http.Header, error)
	signers  func() []*x509.Certificate
	progress func(what string, done, total int64)
	answers  parallel.Memo[request, answer]
}

type answer struct {
	path string
	err  error
}

type server struct {
	url string
	// enforcing is set if its files must have IMA signatures.
	enforcing bool
	// failure is set once the server cannot be reached, so that a run waits for it once and not for each file.
	failure atomic.Pointer[error]
}

// artifact is a kind of file, as URLs and the cache name it.
type artifact string

const (
	executable artifact = "executable"
	debugInfo  artifact = "debuginfo"
	source     artifact = "source"
)

type request struct {
	id   elf.BuildID
	kind artifact
	path string // of a source file
}

// elfutils' defaults, and a limit where it has none.
const (
	defaultStall   = 90 * time.Second
	stallBytes     = 100 << 10
	defaultMissFor = 600 * time.Second
	defaultRetries = 2
	defaultMaxSize = 32 << 30
)

func newDebuginfod(progress func(string, int64, int64)) *debuginfod {
	servers := parseServers(os.Getenv("DEBUGINFOD_URLS"))
	if len(servers) == 0 {
		return nil
	}
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	return &debuginfod{
		servers:  servers,
		cache:    debuginfodCache(),
		stall:    timeLimit("DEBUGINFOD_TIMEOUT", defaultStall),
		maxTime:  timeLimit("DEBUGINFOD_MAXTIME", 0),
		maxSize:  cmp.Or(setting("DEBUGINFOD_MAXSIZE", 0), defaultMaxSize),
		retries:  setting("DEBUGINFOD_RETRY_LIMIT", defaultRetries),
		pause:    100 * time.Millisecond,
		headers:  sync.OnceValues(readHeaders),
		signers:  sync.OnceValue(readSigners),
		progress: progress,
	}
}

// parseServers reads a list of addresses, in which a word such as ima:enforcing applies to those after it.
func parseServers(list string) (servers []*server) {
	enforcing := false
	for word := range strings.FieldsSeq(list) {
		if policy, ok := strings.CutPrefix(word, "ima:"); ok {
			enforcing = policy == "enforcing"
			continue
		}
		if !strings.Contains(word, "://") {
			word = "http://" + word
		}
		servers = append(servers, &server{url: strings.TrimRight(word, "/"), enforcing: enforcing})
	}
	return servers
}

func setting(name string, unset int64) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(os.Getenv(name)), 10, 64)
	if err != nil {
		return unset
	}
	return max(0, n)
}

// timeLimit reads a setting in seconds, of which zero means no limit.
func timeLimit(name string, unset time.Duration) time.Duration {
	const never = math.MaxInt32
	seconds := setting(name, int64(unset.Seconds()))
	return time.Duration(min(cmp.Or(seconds, never), never)) * time.Second
}

// readHeaders returns what to send with each request.
func readHeaders() (http.Header, error) {
	headers := http.Header{"User-Agent": {"hotasm"}}
	path := os.Getenv("DEBUGINFOD_HEADERS_FILE")
	if path == "" {
		return headers, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("DEBUGINFOD_HEADERS_FILE: %w", err)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return headers, nil
}

func debuginfodCache() string {
	if dir := os.Getenv("DEBUGINFOD_CACHE_PATH"); dir != "" {
		return dir
	}
	old := under(os.Getenv("HOME"), ".debuginfod_client_cache")
	if _, err := os.Stat(old); err == nil {
		return old
	}
	dir, _ := os.UserCacheDir()
	return under(dir, "debuginfod_client")
}

func (r request) urlPath() string {
	path := url.URL{Path: "/buildid/" + string(r.id) + "/" + string(r.kind) + r.path}
	// Servers take a bare plus for a space.
	return strings.ReplaceAll(path.EscapedPath(), "+", "%2B")
}

func (r request) cacheName() string {
	const longest = 200 // leaves room for a temporary file's suffix
	name := string(r.kind) + strings.NewReplacer("/", "##", "#", "#_").Replace(r.path)
	if len(name) > longest {
		name = fmt.Sprintf("%s-%x-%s", r.kind, sha256.Sum256([]byte(r.path)), name[len(name)-longest/2:])
	}
	return filepath.Join(string(r.id), name)
}

// check tests that a file is of the build that was asked for. Whether it is of any use is for the asker to say: the
// answer is kept either way, for the other programs that share the cache.
func (r request) check(path string) error {
	if r.kind == source {
		return nil
	}
	file, err := elf.Open(path)
	if err == nil && !file.BuildID.Matches(r.id) && !file.IsSupplement(r.id) {
		return anotherBuild(file)
	}
	return err
}

// fetch returns the path of a file in the cache, or "" if no server has it.
func (d *debuginfod) fetch(r request) (string, error) {
	a := d.answers.Get(r, func() answer {
		path, err := d.fetchOnce(r)
		return answer{path, err}
	})
	return a.path, a.err
}

func (d *debuginfod) fetchOnce(r request) (string, error) {
	if d.cache == "" {
		return "", errors.New("debuginfod needs a cache directory: set DEBUGINFOD_CACHE_PATH or HOME")
	}
	path := filepath.Join(d.cache, r.cacheName())
	if info, err := os.Stat(path); err == nil {
		if info.Size() == 0 && time.Since(info.ModTime()) < d.missFor() {
			return "", nil
		}
		if info.Size() > 0 && r.check(path) == nil {
			return path, nil
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", fmt.Errorf("debuginfod's cache: %w", err)
	}
	var failures error
	for _, s := range d.servers {
		err := d.download(s, r, path)
		if err == nil {
			return path, nil
		}
		if !errors.Is(err, errNotServed) {
			failures = join(failures, fmt.Errorf("debuginfod at %s: %w", s, err))
		}
	}
	if failures == nil {
		markMiss(path)
	}
	return "", failures
}

// markMiss leaves the empty file that stands for a miss, but never in place of an answer, which another program may
// have just got. If it fails, the servers are asked again.
func markMiss(path string) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// missFor returns how long a miss is remembered.
func (d *debuginfod) missFor() time.Duration {
	text, _ := os.ReadFile(filepath.Join(d.cache, "cache_miss_s"))
	seconds, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return defaultMissFor
	}
	return time.Duration(seconds) * time.Second
}

// String returns the server's address without its password.
func (s *server) String() string {
	u, err := url.Parse(s.url)
	if err != nil {
		return "an address in DEBUGINFOD_URLS"
	}
	return u.Redacted()
}
