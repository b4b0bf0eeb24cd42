package contract

// The protocols.
const (
	Strict   = "strict"
	Extended = "extended"
)

// Protocol holds every difference between the protocols. What it does not name is the same under both.
type Protocol struct {
	Name string
	// HistoryMode names, in the contract, what becomes of earlier messages.
	HistoryMode string
	// AnyModel allows every model of the table, and not only PinnedModel.
	AnyModel                bool
	DefaultSteps, MostSteps int
	SystemPrompt            string

	// MovesMarkers keeps the cache markers on the newest messages. Without it, four stay where they were put.
	MovesMarkers bool
	// StartsOver begins a new conversation where a request would be too large.
	StartsOver bool
	// ScalesScreen lets the model see the screen at another size.
	ScalesScreen bool
	// AllActions allows every action of the tool, and any text on any keyboard layout.
	AllActions bool
	// TellsRejections answers a rejected call with an error result, and goes on.
	TellsRejections bool
	// TriesAgain sends again a call that got no usable answer, and takes again a screenshot that failed.
	TriesAgain bool
	// AvoidsLeak takes the later screenshots of a long episode with a program, where the server would run out.
	AvoidsLeak bool
	// ShowsThinking asks for a summary of the model's thinking.
	ShowsThinking bool
}

// PlainSystemPrompt is the default under extended. It was strict's in runs of format 1.
const PlainSystemPrompt = "You operate a desktop computer to carry out the user's task. Use only the computer tool. " +
	"When the task is done, or cannot be done, stop calling tools and say so in a few words."

// The tool's definition offers these actions, so the model cannot know by itself that they end its try.
const refusedActions = " These are not available, and asking for one ends the task: the actions zoom, " +
	"left_mouse_down, left_mouse_up and cursor_position, and scrolling left or right."

var protocols = map[string]Protocol{
	Strict: {
		// A thinking block's signature is bound to all that came before it, so no message is ever changed.
		Name: Strict, HistoryMode: "append_only", DefaultSteps: 15, MostSteps: 600,
		SystemPrompt: PlainSystemPrompt + refusedActions,
	},
	Extended: {
		Name: Extended, HistoryMode: "append_only_in_each_conversation", DefaultSteps: 100, MostSteps: 1000,
		SystemPrompt: PlainSystemPrompt, AnyModel: true, MovesMarkers: true, StartsOver: true, ScalesScreen: true,
		AllActions: true, TellsRejections: true, TriesAgain: true, ShowsThinking: true, AvoidsLeak: true,
	},
}

// Rules is the contract's protocol.
func (c Contract) Rules() Protocol {
	if c.Protocol == Extended {
		return protocols[Extended]
	}
	return protocols[Strict]
}
