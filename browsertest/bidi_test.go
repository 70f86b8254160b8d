package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

var useFirefox = flag.Bool("firefox", false, "test in Firefox, not Chromium")

// object is the parameters of a command, whose shapes are those of the WebDriver BiDi specification.
type object = map[string]any

// browser is a WebDriver BiDi session. The tests share one, since starting it takes longer than any of them.
type browser struct {
	process *exec.Cmd
	socket  *websocket.Conn
	lastID  int
	console []string // what pages have logged or thrown
}

var shared browser

// start starts the browser, unless it is running.
func (b *browser) start(t *testing.T) {
	t.Helper()
	if b.socket != nil {
		return
	}
	profile := filepath.Join(scratch, "profile")
	must(t, os.MkdirAll(profile, 0o755))
	capabilities := object{"webSocketUrl": true}
	var port string
	if *useFirefox {
		port = b.listen(t, `listening on ws://127.0.0.1:(\d+)`,
			tool(t, "firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	} else {
		args := []string{"headless", "disable-gpu", "disable-quic", "disable-component-update", "user-data-dir=" + profile}
		if os.Geteuid() == 0 {
			args = append(args, "no-sandbox")
		}
		capabilities["goog:chromeOptions"] = object{"binary": tool(t, "chromium", "chromium-browser", "google-chrome"), "args": args}
		port = b.listen(t, `successfully on port (\d+)`, tool(t, "chromedriver"), "--port=0")
	}
	socket, _, err := websocket.Dial(t.Context(), "ws://127.0.0.1:"+port+"/session", nil)
	must(t, err)
	socket.SetReadLimit(-1)
	b.socket = socket
	must(t, b.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil))
	must(t, b.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil))
}

// listen starts a server, and returns the port that it announces.
func (b *browser) listen(t *testing.T, announcement, program string, args ...string) string {
	t.Helper()
	b.process = exec.Command(program, args...)
	b.process.Env = append(os.Environ(), "HOME="+scratch)
	b.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := b.process.StdoutPipe()
	must(t, err)
	b.process.Stderr = b.process.Stdout
	must(t, b.process.Start())
	pattern := regexp.MustCompile(announcement)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1]
		}
	}
	t.Fatalf("%s did not start", program)
	return ""
}

// stop ends the browser and all that it started.
func (b *browser) stop() {
	if b.process != nil && b.process.Process != nil {
		_ = syscall.Kill(-b.process.Process.Pid, syscall.SIGKILL)
		_ = b.process.Wait()
	}
}

// call sends a command and waits for its answer, which it stores in result unless that is nil.
func (b *browser) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	b.lastID++
	if err := wsjson.Write(ctx, b.socket, object{"id": b.lastID, "method": method, "params": params}); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	for {
		var reply struct {
			ID                    int
			Type, Method, Message string
			Params                struct{ Text string }
			Result                json.RawMessage
		}
		err := wsjson.Read(ctx, b.socket, &reply)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", method, err)
		case reply.Method == "log.entryAdded":
			b.console = append(b.console, reply.Params.Text)
		case reply.Type == "error":
			return errors.New(method + ": " + reply.Message)
		case reply.ID == b.lastID && result == nil:
			return nil
		case reply.ID == b.lastID:
			return json.Unmarshal(reply.Result, result)
		}
	}
}
