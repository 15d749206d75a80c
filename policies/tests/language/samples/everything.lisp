; Every primitive. It is the program of everything.policy.
(lambda (lambda
  (if (and (#(lambda (lambda (eq-obj? (get $1 2 $0) wall-obj))) $1 1)
           (not (or (eq-obj? (get $1 1 2) locked-red-door-obj) (eq-obj? (get $1 2 0) key-obj))))
      (set-mode "on hold" left-action)
  (if (mode? "on hold")
      (if (or (or (sees? $1 target-obj 0 0 4 4) (sees? $1 second-target-obj 0 0 1 4))
              (sees? $1 third-target-obj 1 1 3 2))
          forward-action
      (if (and (eq-obj? (get $1 2 1) (get $1 4 0)) (not (eq-direction? $0 direction-0)))
          (set-mode "start" right-action)
          (action "full stop")))
  (if (and (and (at-least? (plus (times 1 "speed") (times -0.5 "pole angle")) -0.001)
                (not (above? (times 1 "speed") 2)))
           (is? "weather" "heavy rain"))
      right-action
  (if (or (or (acted? 1 left-action) (acted? 3 forward-action))
          (or (previously (eq-obj? (get $1 2 1) goal-obj)) (ever (eq-obj? (get $1 3 0) ball-obj))))
      left-action
  (if (and (and (step-above? 20) (step-mod? 4 1)) (visited? 0 0 1 0))
      right-action
      forward-action)))))))

;---
;format = 1
;distilled_from = "a sample"
;
;[vocabulary]
;actions = ["left", "right", "forward", "full stop"]
;dictionary = true
;
;[[vocabulary.features]]
;name = "direction"
;field = "direction"
;labels = ["east", "south", "west", "north"]
;
;[[vocabulary.features]]
;name = "speed"
;field = "numbers"
;shape = [2]
;component = "speed"
;
;[[vocabulary.features]]
;name = "pole angle"
;field = "numbers"
;shape = [2]
;index = 1
;component = "pole angle"
;
;[[vocabulary.features]]
;name = "weather"
;field = "weather"
;labels = ["sun", "heavy rain"]
;text = true
;
;[vocabulary.view]
;field = "image"
;mission = "mission"
;
;[vocabulary.view.cells]
;size = 5
;
;[[vocabulary.view.cells.channels]]
;name = "kind"
;words = ["unseen", "empty", "wall", "floor", "door", "key", "ball", "box", "goal", "lava"]
;
;[[vocabulary.view.cells.channels]]
;name = "colour"
;words = ["red", "green", "blue", "purple", "yellow", "grey"]
;
;[[vocabulary.view.cells.channels]]
;name = "state"
;words = ["open", "closed", "locked"]
;
;[vocabulary.view.cells.motion]
;left = "left"
;right = "right"
;forward = "forward"
;passable = ["empty", "floor", "goal", "lava", "open door"]
