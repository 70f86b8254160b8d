// Package browsertest tests hotasm's pages in Chromium. It is a module of its own so that the product does not
// require chromedp.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var scratch string // holds the build of hotasm

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "browsertest"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// missing ends a test that lacks something that CI installs: a skip, or with CI=true a failure.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

func tool(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0])
	return ""
}

// run runs a program that must succeed, away from the user's settings.
func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := attempt(t, program, args...); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
}

func attempt(t *testing.T, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "HOME="+scratch, "PERF_CONFIG=/dev/null", "DEBUGINFOD_URLS=")
	return cmd.CombinedOutput()
}

var buildOnce = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-C", "..", "-o", scratch, "./cmd/hotasm").CombinedOutput()
})

func hotasm(t *testing.T) string {
	t.Helper()
	if out, err := buildOnce(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(scratch, "hotasm")
}

// tab is a page in a browser of its own.
type tab struct {
	*testing.T
	ctx context.Context
	url string
}

// open writes a page with a hotasm command and loads it. An error on the page's console fails the test.
func open(t *testing.T, args ...string) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(tool(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WindowSize(1400, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute))
	for flag := range strings.FieldsSeq("disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	path := filepath.Join(t.TempDir(), "page.html")
	run(t, hotasm(t), append(args, "--html", path)...)

	ctx, stopTimer := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := tab{t, ctx, "file://" + path}
	var watcher sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopTimer()
		watcher.Wait()
	})
	b.do(chromedp.Navigate("about:blank"))
	console := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range console {
			if err != nil {
				return
			}
			// One test breaks the policy on purpose, and any other would fail for lack of what was refused.
			if text := fmt.Sprint(message); !strings.Contains(text, "Trusted") {
				t.Errorf("console: %s", text)
			}
		}
	})
	b.visit("")
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// visit loads the page afresh, with a fragment.
func (b tab) visit(fragment string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
}

// press types keys. Unlike with chromedp.KeyEvent alone, the page can keep a letter from being inserted.
func (b tab) press(keys string) {
	b.Helper()
	for _, key := range keys {
		if key < ' ' || key > '~' {
			b.do(chromedp.KeyEvent(string(key)))
			continue
		}
		down := input.DispatchKeyEventParams{Type: "keyDown", Key: string(key), Text: string(key)}
		if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, down); err != nil {
			b.Fatal(err)
		}
	}
}

func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// expect waits until the value of an expression holds each of the parts.
func (b tab) expect(expression string, parts ...string) {
	b.Helper()
	deadline := time.Now().Add(15 * time.Second)
	for _, part := range parts {
		for !strings.Contains(b.eval(expression), part) {
			if time.Now().After(deadline) {
				b.Fatalf("no %q in %s, which is %.2000q", part, expression, b.eval(expression))
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
}

// text is the expression for the text of all elements that match a selector, with a bar between them.
func text(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector)
}

// point moves the mouse over the first element that matches a selector and has some text, and returns where.
func (b tab) point(selector, having string) (x, y float64) {
	b.Helper()
	b.expect(text(selector), having)
	where := b.eval(fmt.Sprintf(`(e => (e.scrollIntoView({block: "nearest"}), r = e.getBoundingClientRect(), r.x + Math.min(r.width / 2, 20) + " " + (r.y + r.height / 2)))(
		[...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q)))`, selector, having))
	if _, err := fmt.Sscan(where, &x, &y); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
	return x, y
}

func (b tab) click(selector, having string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.point(selector, having)))
}
