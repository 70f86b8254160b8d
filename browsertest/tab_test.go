package browsertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var pictures = flag.String("pictures", "", "save a picture of each test's last page in this `directory`")

// WebDriver's code points for the keys that are not characters.
const (
	backspace = "\ue003"
	enter     = "\ue007"
	escape    = "\ue00c"
	end       = "\ue010"
	up        = "\ue013"
	down      = "\ue015"
)

// tab is a page in the browser.
type tab struct {
	*testing.T
	context string
	url     string
}

// open writes a page with a hotasm command and loads it. An error on the page's console fails the test.
func open(t *testing.T, args ...string) tab {
	t.Helper()
	shared.start(t)
	path := filepath.Join(t.TempDir(), "page.html")
	run(t, hotasm(t), append(args, "--html", path)...)

	var created struct{ Context string }
	must(t, shared.call("browsingContext.create", object{"type": "tab"}, &created))
	b := tab{t, created.Context, "file://" + path}
	t.Cleanup(b.close)
	b.resize(1400, 900)
	b.visit("")
	return b
}

func (b tab) close() {
	if *pictures != "" {
		var picture struct{ Data []byte }
		b.call("browsingContext.captureScreenshot", object{}, &picture)
		must(b.T, os.WriteFile(filepath.Join(*pictures, filepath.Base(b.Name())+".png"), picture.Data, 0o644))
	}
	b.call("browsingContext.close", object{}, nil)
	for _, text := range shared.console {
		// One test breaks the policy on purpose, and any other would fail for lack of what was refused.
		if !strings.Contains(text, "require-trusted-types-for") {
			b.Errorf("console: %s", text)
		}
	}
	shared.console = nil
}

func (b tab) call(method string, params object, result any) {
	b.Helper()
	params["context"] = b.context
	must(b.T, shared.call(method, params, result))
}

func (b tab) resize(width, height int) {
	b.Helper()
	b.call("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}}, nil)
}

// visit loads the page afresh, with a fragment, and waits until it has unpacked its data.
func (b tab) visit(fragment string) {
	b.Helper()
	urls := []string{b.url + fragment}
	if b.eval("location.protocol") == "file:" {
		// The page updates its address after a pause, which must not fall in the midst of leaving it.
		b.eval("history.replaceState = () => {}")
		urls = []string{"about:blank", b.url + fragment}
	}
	for _, url := range urls {
		b.call("browsingContext.navigate", object{"url": url, "wait": "complete"}, nil)
	}
	b.settle()
}

// settle waits for what the page is unpacking.
func (b tab) settle() {
	b.Helper()
	b.expect(`document.querySelectorAll("[aria-busy=true]").length === 0`, "true")
}

func (b tab) perform(device string, actions ...object) {
	b.Helper()
	b.call("input.performActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
	b.settle()
}

// press types keys.
func (b tab) press(keys string) {
	b.Helper()
	for _, key := range keys {
		b.perform("key", object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
}

func (b tab) eval(expression string) string {
	b.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	b.call("script.evaluate", object{"expression": "String(" + expression + ")", "target": object{"context": b.context}, "awaitPromise": false}, &reply)
	if reply.ExceptionDetails.Text != "" {
		b.Fatalf("%s: %s", expression, reply.ExceptionDetails.Text)
	}
	return reply.Result.Value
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
			time.Sleep(20 * time.Millisecond)
		}
	}
}

// reject waits until the value of an expression does not hold a part.
func (b tab) reject(expression, part string) {
	b.Helper()
	b.expect(fmt.Sprintf("(text => text.includes(%q) ? text : 'gone!')(String(%s))", part, expression), "gone!")
}

// text is the expression for the text of all elements that match a selector, with a bar between them.
func text(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector)
}

// place is a point of the window, in pixels.
type place struct{ x, y int }

func (p place) move() object { return object{"type": "pointerMove", "x": p.x, "y": p.y} }

var (
	buttonDown = object{"type": "pointerDown", "button": 0}
	buttonUp   = object{"type": "pointerUp", "button": 0}
)

// point moves the mouse over the first element that matches a selector and has some text, and returns where.
func (b tab) point(selector, having string) (p place) {
	b.Helper()
	b.expect(text(selector), having)
	where := b.eval(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2].map(Math.round).join(" ");
	})([...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q)))`, selector, having))
	_, err := fmt.Sscan(where, &p.x, &p.y)
	must(b.T, err)
	b.perform("pointer", p.move())
	return p
}

func (b tab) click(selector, having string) {
	b.Helper()
	b.point(selector, having)
	b.perform("pointer", buttonDown, buttonUp)
}

func (b tab) doubleClick(selector, having string) {
	b.Helper()
	b.point(selector, having)
	b.perform("pointer", buttonDown, buttonUp, buttonDown, buttonUp)
}

func (b tab) drag(from, to place) {
	b.Helper()
	b.perform("pointer", from.move(), buttonDown, to.move(), buttonUp)
}
