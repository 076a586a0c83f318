/** The shapes of what the server and the page tell each other. Only the type checker reads this. */

/**
 * @typedef {object} Look Made by `files.py`.
 * @property {Settings} settings
 * @property {Record<string, string>} colours
 * @property {Record<string, string>} icons
 * @property {Record<string, string[]>} keys
 * @property {Record<string, [number, number][][]>} shapes
 * @property {{colour: string, shape: string}[]} markers
 * @property {{colour: string, shape: string}} unassigned
 * @property {Record<string, number>} tapReach
 * @property {number} palmSize
 * @property {number} sureReach
 * @property {number} choosingReach
 * @property {number} insideShare
 * @property {number} filled
 * @property {number} brushShare
 * @property {number} maxZoom
 * @property {number} zoomStep
 * @property {number} dotShare
 * @property {number} roomyPoints
 * @property {number} smallestDot
 * @property {number} maxMarkers
 * @property {number} badgeSample
 * @property {number} badgeShare
 * @property {number} leastRadius
 * @property {number} fadedOpacity
 * @property {number} loneDotInk
 * @property {number} maxVertices
 * @property {number} maxEvents
 * @property {number} maxRequestBytes
 * @property {number} maxAnswerLength
 */

/**
 * @typedef {object} Settings
 * @property {Record<string, string>} wording
 * @property {boolean} child_mode
 * @property {boolean} kiosk
 * @property {boolean} right_to_left
 */

/**
 * @typedef {object} Question
 * @property {string} name
 * @property {string} text
 * @property {string[]} choices
 * @property {boolean} required
 * @property {string} range In words, for a numeric question.
 * @property {boolean} negative Whether that range goes below 0.
 */

/**
 * @typedef {object} Replies What a newcomer has said so far.
 * @property {string} [protocol] The version that they were shown. Without it, nothing was pressed.
 * @property {string} [group]
 * @property {string[]} [agreed]
 * @property {boolean} [declined]
 * @property {Record<string, string>} [answers]
 */

/**
 * @typedef {object} Admission
 * @property {Settings} settings
 * @property {string} protocol
 * @property {string} identity
 * @property {string} token Of a personal link.
 * @property {string} error
 * @property {{name: "welcome", groups: string[]}
 *   | {name: "consent" | "assent", html: string}
 *   | {name: "questions", questions: Question[]}
 *   | {name: "declined", code: string, url: string}
 *   | {name: "refused", text: string}
 *   | {name: "too_small" | "enrolled"}} step
 */

/**
 * @typedef {object} Film
 * @property {number} width
 * @property {number} height
 * @property {number} seconds
 * @property {number} dot_radius
 * @property {number} brush_radius
 * @property {[number, number][]} dots
 * @property {{begin: number, end: number, brushes: boolean, cluster: number,
 *   path: [number, number][], dots: number[], spared: number[]}[]} strokes
 */

/** @typedef {{html: string, film: Film | null}} Instructions */

/**
 * @typedef {{name: "time_up" | "break" | "draw", trial: number}
 *   | {name: "instructions", trial: number} & Instructions
 *   | {name: "rate", trial: number, faces: string[]}
 *   | {name: "questions", questions: Question[]}
 *   | {name: "debrief", html: string}
 *   | {name: "thanks", code: string, url: string}} Step
 */

/**
 * @typedef {object} Appearance
 * @property {number | null} dot_size
 * @property {number} opacity
 * @property {number | null} plot_size
 * @property {number} dot_scale
 */

/** @typedef {{zoom: number, focus: {x: number, y: number}}} Zoom */
/** @typedef {{x: Float32Array, y: Float32Array, appearance: Appearance}} Scatter */

/**
 * @typedef {object} Trial What stays the same while a set is on screen.
 * @property {number} index
 * @property {number} number
 * @property {number} total
 * @property {boolean} practice
 * @property {boolean} begun
 * @property {boolean} zoom
 * @property {Zoom | null} view
 * @property {number | null} time_limit
 * @property {string} x In base 64, from the bottom dot to the top one, as is y.
 * @property {string} y
 * @property {Appearance} appearance
 * @property {string[]} tools
 * @property {string} instrument
 * @property {Record<string, Record<string, string>>} hints By tool, and then by instrument.
 * @property {Instructions} instructions
 */

/**
 * @typedef {object} Saved What is on disk of the trial.
 * @property {number} count Of actions.
 * @property {number} elapsed
 * @property {string} labels In base 64. See `Colouring`.
 * @property {number[]} clusters
 * @property {number[]} looks
 * @property {number} next_look
 * @property {number[]} offer The looks of the clusters that one tap would join.
 * @property {number | null} chosen
 * @property {number} unassigned
 * @property {boolean} can_finish
 * @property {Record<string, boolean>} enabled
 */

/**
 * @typedef {object} Colouring
 * @property {Uint8Array | Uint16Array} labels 0 is unassigned, and 1 has the first of the looks.
 * @property {number[]} looks
 */

/**
 * @typedef {object} Reply
 * @property {number} accepted How many of the events are on disk.
 * @property {{kind: "refused" | "conflict", text: string} | null} problem With the next one.
 * @property {string} code
 * @property {Step} step
 * @property {Settings | null} settings
 * @property {Trial | null} trial
 * @property {Saved | null} saved
 */

/**
 * @typedef {object} Hand
 * @property {string} tool
 * @property {string} instrument
 * @property {number | null} chosen
 * @property {number} since How many actions there were when that cluster was chosen.
 */

/**
 * @typedef {{x: number[], y: number[], times: number[], radius: number | null, erases: boolean}}
 *   Stroke
 */
/** @typedef {{stroke?: Stroke, edit?: string, hand: Hand, device: string}} Gesture */

/**
 * @typedef {object} PageEvent `messages.py` says which fields each type has.
 * @property {"continue" | "show" | "act" | "note" | "finish" | "rating" | "answers"} type
 * @property {number} [trial]
 * @property {number} [number] How many actions came before it.
 * @property {number} [elapsed]
 * @property {Gesture} [gesture]
 * @property {[number, number]} [canvas]
 * @property {string} [kind]
 * @property {Zoom} [view]
 * @property {object} [display]
 * @property {string} [page]
 * @property {number | null} [seconds]
 * @property {number} [confidence]
 * @property {Record<string, string>} [answers]
 */

export {};
