package messages

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// blockTypes are the blocks that each place may hold.
var blockTypes = map[string][]string{
	"user":        {"text", "image", "tool_result"},
	"assistant":   {"text", "thinking", "tool_use"},
	"tool_result": {"text", "image"},
}

func checkConversation(messages []message) error {
	if len(messages)%2 == 0 {
		return errors.New("messages: the conversation must start and end with a user message")
	}
	var asked []string
	for i, m := range messages {
		if role := []string{"user", "assistant"}[i%2]; m.Role != role {
			return fmt.Errorf("messages.%d.role: Input should be %q, because roles must alternate", i, role)
		}
		if len(m.Content) == 0 {
			return fmt.Errorf("messages.%d: all messages must have non-empty content", i)
		}
		if err := m.Content.check(m.Role); err != nil {
			return fmt.Errorf("messages.%d.%w", i, err)
		}
		if err := m.checkAnswers(asked); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		asked = m.toolUses()
	}
	return nil
}

var stepsTaken = regexp.MustCompile(`^You have taken (\d{1,6}) steps? so far\.`)

// opening reads a first message: its instruction, and how many steps earlier conversations of the episode took.
func (m message) opening() (instruction string, taken int) {
	texts := slices.DeleteFunc(slices.Clone(m.Content), func(b block) bool { return b.Type != "text" })
	texts = append(texts, block{}, block{})
	if found := stepsTaken.FindStringSubmatch(texts[1].Text); found != nil {
		taken, _ = strconv.Atoi(found[1])
	}
	return texts[0].Text, taken
}

func (m message) toolUses() []string {
	var ids []string
	for _, b := range m.Content {
		if b.Type == "tool_use" {
			ids = append(ids, b.ID)
		}
	}
	return ids
}

// checkAnswers requires one result for each id, before any other block.
func (m message) checkAnswers(asked []string) error {
	open := map[string]bool{}
	for _, id := range asked {
		open[id] = true
	}
	for _, b := range m.Content {
		if b.Type != "tool_result" && len(open) > 0 {
			break
		}
		if b.Type == "tool_result" && !open[b.ToolUseID] {
			return fmt.Errorf("unexpected `tool_use_id` found in `tool_result` blocks: %s", b.ToolUseID)
		}
		delete(open, b.ToolUseID)
	}
	if len(open) > 0 {
		unanswered := slices.DeleteFunc(asked, func(id string) bool { return !open[id] })
		return fmt.Errorf("`tool_use` ids were found without `tool_result` blocks immediately after: %s", strings.Join(unanswered, ", "))
	}
	return nil
}

func (c content) check(place string) error {
	for i, b := range c {
		if err := b.check(place); err != nil {
			return fmt.Errorf("content.%d: %w", i, err)
		}
	}
	return nil
}

func (b block) check(place string) error {
	switch {
	case !slices.Contains(blockTypes[place], b.Type):
		return fmt.Errorf("type: Input should be one of %q", blockTypes[place])
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return errors.New("text content blocks must contain non-whitespace text")
	case b.Type == "thinking" && b.Thinking == nil:
		return errors.New("thinking: Field required")
	case b.Type == "thinking" && b.Marker != nil:
		return errors.New("cache_control: Extra inputs are not permitted on a `thinking` block")
	case b.Type == "tool_use" && (b.ID == "" || b.Name == "" || b.Input == nil):
		return errors.New("a `tool_use` block needs id, name and input")
	case (b.Type == "image") != (b.Source != nil):
		return errors.New("source: every `image` block has one, and no other block does")
	case b.Type != "tool_result" && b.Content != nil:
		return errors.New("content: Extra inputs are not permitted")
	case b.IsError && slices.ContainsFunc(b.Content, func(b block) bool { return b.Type != "text" }):
		return errors.New("all content must be type `text` if `is_error` is true")
	}
	return b.Content.check("tool_result")
}
